//! Checks of certificates and proxies that both commands must pass, with servers on loopback.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use forge_sim::{Request, Response, Server};
use rcgen::{BasicConstraints, Certificate, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::Invocation;

/// What the TLS server says to any request, which shows that the handshake passed.
const GREETING: &str = "passed the handshake";

/// `command` makes a run with a token against the given origin.
pub fn check_certificates(command: impl Fn(&str) -> Invocation) {
    let params = |name: &str, host: &str, is_ca| {
        let mut params = CertificateParams::new([host.to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, name);
        params.is_ca = is_ca;
        params
    };
    let (key, ca_key) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let ca_params = params("ca", "127.0.0.1", IsCa::Ca(BasicConstraints::Unconstrained));
    let (ca, issuer) = (ca_params.self_signed(&ca_key).unwrap(), Issuer::from_params(&ca_params, &ca_key));
    let leaf = |host| params("server", host, IsCa::ExplicitNoCa);
    let self_signed = leaf("127.0.0.1").self_signed(&key).unwrap();
    let [signed, misnamed] =
        ["127.0.0.1", "other.test"].map(|host| leaf(host).signed_by(&key, &issuer).unwrap());

    let folder = tempfile::tempdir().unwrap();
    for (served, key, trusted, expected) in [
        (&signed, &key, Some(&ca), GREETING),
        (&self_signed, &key, Some(&self_signed), GREETING),
        (&signed, &key, Some(&self_signed), "SSL_CERT_FILE"),
        (&self_signed, &key, Some(&ca), "SSL_CERT_FILE"),
        (&signed, &key, None, "SSL_CERT_FILE"),
        (&ca, &ca_key, Some(&ca), "CA:FALSE"),
        (&misnamed, &key, Some(&ca), "subjectAltName"),
    ] {
        let (origin, file) = (serve(served, key), folder.path().join("trusted.pem"));
        match trusted {
            Some(trusted) => fs::write(&file, trusted.pem()).unwrap(),
            None => fs::remove_file(&file).unwrap(),
        }
        for lang in ["en", "ja"] {
            let said = command(&origin).env("SSL_CERT_FILE", &file).env("GTP_LANG", lang).run().to_string();
            assert!(said.contains(expected), "no {expected:?} in:\n{said}");
            assert!(!said.contains("proxy") && !said.contains("プロキシ"), "{said}");
        }
    }
}

/// Serves until the tests end.
fn serve(certificate: &Certificate, key: &KeyPair) -> String {
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    let config = ServerConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let origin = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let connection = ServerConnection::new(Arc::clone(&config)).unwrap();
            thread::spawn(move || greet(StreamOwned::new(connection, stream)).ok());
        }
    });
    origin
}

fn greet(mut stream: StreamOwned<ServerConnection, TcpStream>) -> io::Result<()> {
    for line in BufReader::new(&mut stream).lines() {
        if line?.is_empty() {
            break;
        }
    }
    let body = format!(r#"{{"message": "{GREETING}"}}"#);
    write!(stream, "HTTP/1.1 401 \r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
    stream.flush()
}

/// `command` is as for [`check_certificates`]. The forge's name is only ever given to a proxy, which refuses.
pub fn check_proxies(command: impl Fn(&str) -> Invocation) {
    let forge = || command("https://forge.invalid");
    let refuser = || Server::start(|_: &Request| Response::new(403, ""));
    for variable in ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"] {
        let (right, wrong) = (refuser(), refuser());
        let url = right.url().replace("//", "//me:pa55word@");
        let run = forge().env("http_proxy", wrong.url()).env(variable, url).env("NO_PROXY", "a, b").run();
        let log = right.log();
        assert!(log.request_count() > 0 && wrong.log().request_count() == 0, "{variable}\n{run}");
        for request in log.requests() {
            assert_eq!((&*request.method, &*request.target), ("CONNECT", "forge.invalid:443"));
            assert!(
                request.header("proxy-authorization").is_some() && request.header("authorization").is_none()
            );
        }
        assert!(!run.to_string().contains("pa55word"), "{run}");
    }
    for lang in ["en", "ja"] {
        let said = forge()
            .env("HTTPS_PROXY", "ftp://me:pa55word@127.0.0.1:1")
            .env("GTP_LANG", lang)
            .run()
            .to_string();
        assert!(
            said.contains("HTTPS_PROXY") && said.contains("socks5h") && !said.contains("pa55word"),
            "{said}"
        );
    }
    let (proxy, local) = (refuser(), refuser());
    let run = command(&local.url()).env("all_proxy", proxy.url()).run();
    assert!(local.log().request_count() > 0 && proxy.log().request_count() == 0, "{run}");
}
