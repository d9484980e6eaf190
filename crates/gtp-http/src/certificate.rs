//! Telling a certificate that was refused from a network that failed.

use rustls::CertificateError;

use crate::Error;

/// The error for a refused certificate, if that is what `error` is about.
pub(crate) fn refusal(error: &ureq::Error) -> Option<Error> {
    let tls: &rustls::Error = match error {
        // The verifier could not be built, for want of a single trusted certificate.
        ureq::Error::Rustls(rustls::Error::General(_)) => return Some(Error::UnknownCa),
        ureq::Error::Rustls(tls) => tls,
        ureq::Error::Io(io) => io.get_ref()?.downcast_ref()?,
        _ => return None,
    };
    let rustls::Error::InvalidCertificate(fault) = tls else { return None };
    Some(match fault {
        // A bad signature is what a trusted CA of the same name but another key gives.
        CertificateError::UnknownIssuer | CertificateError::BadSignature => Error::UnknownCa,
        // Accepting `CA:TRUE` would need a verifier of our own.
        CertificateError::Other(other)
            if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)) =>
        {
            Error::CaAsServer
        }
        _ => Error::InvalidCertificate(fault.to_string()),
    })
}
