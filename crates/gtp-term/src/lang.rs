//! Which language the text is in. It is chosen once, at the start.

use std::sync::OnceLock;

use crate::environment::variable;

static CHOSEN: OnceLock<Lang> = OnceLock::new();

/// A language of the output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Lang {
    /// Japanese
    Ja,
    /// English
    En,
}

impl From<Lang> for gtp_core::Language {
    fn from(lang: Lang) -> Self {
        if lang == Lang::Ja { Self::Ja } else { Self::En }
    }
}

impl Lang {
    /// Makes this the language, in place of the environment's. Call it before any text is made.
    pub fn choose(self) {
        CHOSEN.get_or_init(|| self);
    }

    /// The chosen language, else that of `GTP_LANG`, else that of the locale.
    pub fn current() -> Self {
        *CHOSEN.get_or_init(|| {
            Self::of_locale(
                &["GTP_LANG", "LC_ALL", "LC_MESSAGES", "LANG"]
                    .into_iter()
                    .find_map(variable)
                    .unwrap_or_default(),
            )
        })
    }

    /// Scripts written for the Python tools expect Japanese, and they often run with no locale.
    fn of_locale(locale: &str) -> Self {
        let language = locale.split(['_', '-', '.', '@']).next().unwrap_or_default().to_ascii_lowercase();
        if matches!(&*language, "" | "c" | "posix" | "ja" | "japanese") { Self::Ja } else { Self::En }
    }
}

/// Formats the English or the Japanese text. Both are required, so a missing one does not compile.
#[macro_export]
macro_rules! t {
    ($en:literal, $ja:literal $(, $name:ident = $value:expr)* $(,)?) => {
        match $crate::Lang::current() {
            $crate::Lang::En => ::std::fmt::format(format_args!($en $(, $name = $value)*)),
            $crate::Lang::Ja => ::std::fmt::format(format_args!($ja $(, $name = $value)*)),
        }
    };
}

#[cfg(test)]
mod tests {
    use super::Lang;

    #[test]
    fn japanese_and_neutral_locales_are_japanese() {
        for locale in ["", "C", "C.UTF-8", "POSIX", "ja", "JA", "ja_JP.UTF-8", "Japanese_Japan.932"] {
            assert_eq!(Lang::of_locale(locale), Lang::Ja, "{locale}");
        }
        for locale in ["en", "en_US.UTF-8", "ca_ES", "jam_JM", "de_DE@euro"] {
            assert_eq!(Lang::of_locale(locale), Lang::En, "{locale}");
        }
    }
}
