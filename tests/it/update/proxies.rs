//! The proxy variables, with proxies on loopback.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::fake_site::healthy;
use super::products::expected_prices;
use super::server::{Reply, Server};
use super::{command, prices, run};
use crate::support::Sandbox;

/// A SOCKS5 proxy (RFC 1928) that leads to one server, whatever it is asked for.
struct Socks {
    url: String,
    connections: Arc<AtomicUsize>,
}

impl Socks {
    fn to(server: &Server) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("socks5://{}", listener.local_addr().unwrap());
        let connections = Arc::new(AtomicUsize::new(0));
        let (counter, target) = (connections.clone(), server.url.replace("http://", ""));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                let server = TcpStream::connect(&target).unwrap();
                thread::spawn(move || relay(client, server));
            }
        });
        Self { url, connections }
    }

    fn count(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

fn relay(mut client: TcpStream, mut server: TcpStream) -> io::Result<u64> {
    let mut greeting = [0; 2];
    client.read_exact(&mut greeting)?;
    client.read_exact(&mut vec![0; greeting[1].into()])?;
    client.write_all(&[5, 0])?;
    // A request for an IPv4 address, and its grant.
    client.read_exact(&mut [0; 10])?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
    thread::spawn(move || io::copy(&mut from, &mut to));
    io::copy(&mut server, &mut client)
}

#[test]
fn proxy_variables_are_obeyed() {
    let (sandbox, site, proxy) = (
        Sandbox::new(),
        Server::start(healthy),
        Server::start(|_| Reply::status(403)),
    );
    let mut proxied = command(&sandbox, &site.url, "--empty --only prices");
    run(proxied.env("HTTP_PROXY", &proxy.url))
        .exits(2)
        .says("proxy");
    assert!(proxy.count(|request| request.method == "CONNECT") > 0);
    assert_eq!(site.count(|_| true), 0);
    run(proxied.env("NO_PROXY", "127.0.0.1")).ok();
}

#[test]
fn a_socks_proxy_carries_every_download() {
    let (sandbox, site) = (Sandbox::new(), Server::start(healthy));
    let socks = Socks::to(&site);
    let mut update = command(&sandbox, &site.url, "--empty --force --only prices");
    run(update.env("ALL_PROXY", &socks.url)).ok();
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
    // There are three indexes and one offer file.
    assert_eq!([socks.count(), site.count(|_| true)], [4, 4]);
    run(update.env("no_proxy", "example.com, 127.0.0.1")).ok();
    assert_eq!([socks.count(), site.count(|_| true)], [4, 8]);
}

#[test]
fn the_schemes_own_variable_outranks_all_proxy() {
    let (sandbox, site) = (Sandbox::new(), Server::start(healthy));
    for (scheme, variable) in [("http:", "http_proxy"), ("https:", "HTTPS_PROXY")] {
        let (socks, proxy) = (Socks::to(&site), Server::start(|_| Reply::status(403)));
        let url = site.url.replace("http:", scheme);
        let mut update = command(&sandbox, &url, "--empty --only prices");
        run(update
            .env("ALL_PROXY", &socks.url)
            .env(variable, &proxy.url))
        .exits(2);
        assert!(proxy.count(|request| request.method == "CONNECT") > 0);
        assert_eq!([socks.count(), site.count(|_| true)], [0, 0]);
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_never_bypassed() {
    let (sandbox, site) = (Sandbox::new(), Server::start(healthy));
    let proxy = site.url.replace("http://", "ftp://me:hunter2@");
    for flags in ["--empty", "--empty --no-credentials"] {
        let output = run(command(&sandbox, &site.url, flags).env("ALL_PROXY", &proxy));
        assert!(!output.exits(2).says("ALL_PROXY").stderr.contains("hunter2"));
    }
    assert_eq!(site.count(|_| true), 0);
}

#[cfg(feature = "aws")]
#[test]
fn the_sdk_takes_an_http_proxy_and_never_goes_round_a_socks_one() {
    let (sandbox, site) = (Sandbox::new(), Server::start(super::fake_api::healthy));
    let socks = Socks::to(&site);
    let with_keys = |flags| {
        let mut update = command(&sandbox, &site.url, flags);
        update
            .env("AWS_ACCESS_KEY_ID", "testing")
            .env("AWS_SECRET_ACCESS_KEY", "testing");
        update.env("ALL_PROXY", &socks.url);
        update
    };
    run(&mut with_keys("--empty"))
        .ok()
        .says("SOCKS proxy in ALL_PROXY");
    run(&mut with_keys("--only zones")).exits(2).says("SOCKS");
    run(&mut with_keys("--profile work")).exits(2).says("SOCKS");
    assert_eq!(site.count(|request| request.method == "POST"), 0);
    assert_eq!(site.count(|_| true), socks.count());

    let proxy = Server::start(super::fake_api::healthy);
    run(with_keys("--only zones").env("HTTP_PROXY", &proxy.url)).ok();
    assert_eq!(proxy.count(|request| request.method == "POST"), 1);
    assert_eq!(site.count(|request| request.method == "POST"), 0);
}
