//! A small HTTP server on loopback that can also misbehave.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: HashMap<String, String>,
    #[cfg_attr(
        not(feature = "aws"),
        expect(dead_code, reason = "only the SDKs send a body")
    )]
    pub body: String,
}

pub enum Reply {
    Whole(u16, String),
    /// Promises the whole text, sends this many bytes of it and closes.
    CutOff(String, usize),
    /// Ends the body by closing the connection.
    Unmeasured(String),
    Chunked(String),
    /// Sends half of the text, then nothing.
    Stalled(String),
    /// A status, headers and a body. Only the headers say how long it is.
    Raw(u16, Vec<(&'static str, String)>, Vec<u8>),
    /// Sends nothing.
    Hang,
}

impl Reply {
    pub fn ok(body: impl ToString) -> Self {
        Self::Whole(200, body.to_string())
    }

    pub fn redirect(location: &str) -> Self {
        let headers = vec![
            ("Location", location.into()),
            ("Content-Length", "0".into()),
        ];
        Self::Raw(302, headers, Vec::new())
    }

    pub fn status(status: u16) -> Self {
        Self::Whole(status, String::new())
    }
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (answer, requests) = (Arc::new(answer), server.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (answer, requests) = (answer.clone(), requests.clone());
                // A client may hang up at any point.
                std::thread::spawn(move || -> io::Result<()> {
                    let request = read_request(&stream)?;
                    requests.lock().unwrap().push(request.clone());
                    send(stream, answer(&request))
                });
            }
        });
        server
    }

    /// How many of the requests so far were like this.
    pub fn count(&self, wanted: impl Fn(&Request) -> bool) -> usize {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .filter(|request| wanted(request))
            .count()
    }
}

fn read_request(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let start = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
    let header = |line: String| {
        line.split_once(':')
            .map(|(name, value)| (name.to_lowercase(), value.trim().into()))
    };
    let headers: HashMap<String, String> = lines.filter_map(header).collect();
    let mut body = String::new();
    let length = headers
        .get("content-length")
        .map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_string(&mut body)?;
    let mut words = start.split(' ').map(String::from);
    Ok(Request {
        method: words.next().unwrap(),
        path: words.next().unwrap(),
        headers,
        body,
    })
}

fn send(mut stream: TcpStream, reply: Reply) -> io::Result<()> {
    let mut write = |status: u16, body: &str, sent: usize| {
        let head = format!(
            "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), &body.as_bytes()[..sent]].concat())
    };
    match reply {
        Reply::Whole(status, body) => return write(status, &body, body.len()),
        Reply::CutOff(body, sent) => return write(200, &body, sent),
        Reply::Unmeasured(body) => {
            return write!(stream, "HTTP/1.1 200 -\r\nConnection: close\r\n\r\n{body}");
        }
        Reply::Chunked(body) => {
            let head = "HTTP/1.1 200 -\r\nTransfer-Encoding: chunked\r\nConnection: close";
            let length = body.len();
            return write!(stream, "{head}\r\n\r\n{length:x}\r\n{body}\r\n0\r\n\r\n");
        }
        Reply::Raw(status, headers, body) => {
            write!(stream, "HTTP/1.1 {status} -\r\nConnection: close\r\n")?;
            for (name, value) in headers {
                write!(stream, "{name}: {value}\r\n")?;
            }
            return stream.write_all(&[b"\r\n", &body[..]].concat());
        }
        Reply::Stalled(body) => write(200, &body, body.len() / 2)?,
        Reply::Hang => {}
    }
    stream.read_to_end(&mut Vec::new()).map(drop)
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(content).unwrap();
    packer.finish().unwrap()
}
