//! What curl does, and so a download too: gzip, passwords, redirects and `NO_PROXY`.

use super::fake_site::{healthy, is_offer};
use super::products::expected_prices;
use super::server::{Reply, Server, gzip};
use super::{command, prices, run};
use crate::support::Sandbox;

const FLAGS: &str = "--no-credentials --empty --force --only prices";

/// A mirror that compresses every file, and leaves off the last bytes of an offer file.
fn compressing(states_length: bool, lost_bytes: usize) -> Server {
    Server::start(move |request| match healthy(request) {
        Reply::Whole(200, text) if request.headers["accept-encoding"] == "gzip" => {
            let mut body = gzip(text.as_bytes());
            if is_offer(request) {
                body.truncate(body.len() - lost_bytes);
            }
            let mut headers = vec![("Content-Encoding", "gzip".into())];
            if states_length {
                headers.push(("Content-Length", body.len().to_string()));
            }
            Reply::Raw(200, headers, body)
        }
        _ => Reply::status(404),
    })
}

#[test]
fn a_mirror_may_send_gzip_but_all_of_it() {
    for states_length in [true, false] {
        let (sandbox, server) = (Sandbox::new(), compressing(states_length, 0));
        run(&mut command(&sandbox, &server.url, FLAGS)).ok();
        assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
        assert_eq!(server.count(|it| it.path.ends_with("/index.json")), 0);
        // Without its trailer of eight bytes, it would still unpack to every row.
        let cut = compressing(states_length, 8);
        run(&mut command(&sandbox, &cut.url, FLAGS))
            .exits(2)
            .says("index.csv");
    }
}

#[test]
fn a_password_is_decoded_and_follows_no_redirect_to_another_server() {
    let storage = Server::start(healthy);
    let storage_url = storage.url.clone();
    let mirror = Server::start(move |request| {
        // `printf 'me@corp:p@ss/w:rd%' | base64`
        let expected = "Basic bWVAY29ycDpwQHNzL3c6cmQl";
        match request.path.strip_prefix("/moved") {
            _ if request
                .headers
                .get("authorization")
                .is_none_or(|it| it != expected) =>
            {
                Reply::status(401)
            }
            Some(path) => Reply::redirect(&format!("{storage_url}{path}")),
            None => Reply::redirect(&format!("/moved{}", request.path)),
        }
    });
    let sandbox = Sandbox::new();
    let url = mirror.url.replace("//", "//me%40corp:p%40ss%2Fw%3Ard%25@");
    let output = run(&mut command(&sandbox, &url, FLAGS)).ok();
    assert!(!output.stderr.contains("corp"), "{}", output.stderr);
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
    assert_eq!(
        storage.count(|it| it.headers.contains_key("authorization")),
        0
    );
}

#[test]
fn a_circle_of_redirects_ends() {
    let server = Server::start(|request| Reply::redirect(&request.path));
    run(&mut command(&Sandbox::new(), &server.url, FLAGS))
        .exits(2)
        .says("too many times");
}

#[test]
fn no_proxy_takes_ranges_and_is_asked_again_after_a_redirect() {
    let (sandbox, site) = (Sandbox::new(), Server::start(healthy));
    let proxy = Server::start(|_| Reply::status(403));
    let by_name = site.url.replace("127.0.0.1", "localhost");
    let front =
        Server::start(move |request| Reply::redirect(&format!("{by_name}{}", request.path)));
    for (server, exempt, code) in [
        (&site, "example.com, 127.0.0.0/8", 0),
        (&site, "127.0.1.0/24", 2),
        (&front, "127.0.0.0/8", 2),
        (&front, "127.0.0.0/8,.localhost", 0),
    ] {
        let before = proxy.count(|_| true);
        let mut update = command(&sandbox, &server.url, FLAGS);
        run(update.env("http_proxy", &proxy.url).env("NO_PROXY", exempt)).exits(code);
        assert_eq!(proxy.count(|_| true) > before, code == 2, "{exempt}");
    }
}
