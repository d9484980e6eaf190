//! The loopback server: a thread for each connection, and one handler behind a lock.

use std::collections::HashMap;
use std::io::{self, BufReader, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::{Exchange, Fault, Log, Request, Response, When};

/// A forge, or anything else that answers requests. It sees one request at a time.
pub trait Handler: Send + 'static {
    fn handle(&mut self, request: &Request) -> Response;

    /// Adds what every reply of this forge carries, such as `Date`, to a reply that a fault supplies.
    fn stamp(&self, response: Response) -> Response {
        response
    }
}

impl<F: FnMut(&Request) -> Response + Send + 'static> Handler for F {
    fn handle(&mut self, request: &Request) -> Response {
        self(request)
    }
}

type Change<H> = Box<dyn FnMut(&mut H) + Send>;

struct State<H> {
    handler: H,
    latency: Duration,
    faults: Vec<(When, Fault)>,
    changes: Vec<(When, Change<H>)>,
    log: Log,
    open: HashMap<usize, Arc<TcpStream>>,
    stopped: bool,
}

/// Serves a [`Handler`] on 127.0.0.1 until it is dropped.
pub struct Server<H> {
    address: SocketAddr,
    state: Arc<Mutex<State<H>>>,
    acceptor: Option<JoinHandle<()>>,
}

impl<H: Handler> Server<H> {
    /// Serves on a free port. Panics if there is none.
    pub fn start(handler: H) -> Self {
        Self::bind(handler, 0).expect("a free loopback port")
    }

    pub fn bind(handler: H, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        let state = Arc::new(Mutex::new(State {
            handler,
            latency: Duration::ZERO,
            faults: Vec::new(),
            changes: Vec::new(),
            log: Log::default(),
            open: HashMap::new(),
            stopped: false,
        }));
        let shared = Arc::clone(&state);
        Ok(Self { address, state, acceptor: Some(thread::spawn(move || accept(&listener, &shared))) })
    }

    /// `http://127.0.0.1:PORT`, with no trailing slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// Holds each reply back until this long after its request arrived.
    pub fn set_latency(&self, latency: Duration) {
        lock(&self.state).latency = latency;
    }

    /// Reads or changes what is served.
    pub fn with<T>(&self, visit: impl FnOnce(&mut H) -> T) -> T {
        visit(&mut lock(&self.state).handler)
    }

    /// Adds a fault. If several choose one request, the first added applies.
    pub fn fault(&self, when: When, fault: Fault) {
        lock(&self.state).faults.push((when, fault));
    }

    /// Changes what is served just before each chosen request is handled.
    pub fn before(&self, when: When, change: impl FnMut(&mut H) + Send + 'static) {
        lock(&self.state).changes.push((when, Box::new(change)));
    }

    pub fn log(&self) -> Log {
        lock(&self.state).log.clone()
    }

    /// Forgets the log, the faults and the changes, so that the next request is number 0.
    pub fn reset(&self) {
        let mut state = lock(&self.state);
        state.log = Log::default();
        state.faults.clear();
        state.changes.clear();
    }
}

impl<H> Drop for Server<H> {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        state.stopped = true;
        for stream in state.open.values() {
            let _ = stream.shutdown(Shutdown::Both);
        }
        drop(state);
        // Only a connection wakes a thread that is blocked in `accept`.
        if TcpStream::connect(self.address).is_ok()
            && let Some(acceptor) = self.acceptor.take()
        {
            let _ = acceptor.join();
        }
    }
}

/// A panic in one handler call must not hide the log from the test that caused it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn accept<H: Handler>(listener: &TcpListener, state: &Arc<Mutex<State<H>>>) {
    for (connection, stream) in listener.incoming().enumerate() {
        let mut guard = lock(state);
        if guard.stopped {
            return;
        }
        let Ok(stream) = stream.map(Arc::new) else { continue };
        guard.open.insert(connection, Arc::clone(&stream));
        let open = Connection { id: connection, stream, state: Arc::clone(state) };
        // A client that hangs up is no error of the server's.
        thread::spawn(move || open.serve().ok());
    }
}

/// Closes its socket when dropped, so that a handler's panic does not leave the client waiting.
struct Connection<H> {
    id: usize,
    stream: Arc<TcpStream>,
    state: Arc<Mutex<State<H>>>,
}

impl<H: Handler> Connection<H> {
    fn serve(&self) -> io::Result<()> {
        self.stream.set_nodelay(true)?;
        let mut reader = BufReader::new(&*self.stream);
        loop {
            let request = Request::read(&mut reader)?;
            let start = Instant::now();
            let outcome = lock(&self.state).exchange(request, self.id, start);
            thread::sleep(outcome.release.saturating_duration_since(Instant::now()));
            (&*self.stream).write_all(&outcome.bytes)?;
            if outcome.close {
                return Ok(());
            }
        }
    }
}

impl<H> Drop for Connection<H> {
    fn drop(&mut self) {
        lock(&self.state).open.remove(&self.id);
    }
}

struct Outcome {
    bytes: Vec<u8>,
    release: Instant,
    close: bool,
}

impl<H: Handler> State<H> {
    fn exchange(&mut self, request: Request, connection: usize, start: Instant) -> Outcome {
        let index = self.log.request_count();
        for (when, change) in &mut self.changes {
            if when.fires(index, &request) {
                change(&mut self.handler);
            }
        }
        let fault = self
            .faults
            .iter_mut()
            .find_map(|(when, fault)| when.fires(index, &request).then(|| fault.clone()));

        let mut close = request.header("connection").is_some_and(|value| value.eq_ignore_ascii_case("close"));
        let (mut latency, mut withheld) = (self.latency, 0);
        let mut handle = || self.handler.handle(&request);
        let response = match fault {
            None => Some(handle()),
            Some(Fault::Reply(response)) => Some(self.handler.stamp(response)),
            Some(Fault::ReplyAfter(response)) => {
                handle();
                Some(self.handler.stamp(response))
            }
            Some(Fault::DropBefore) => None,
            Some(Fault::DropAfter) => {
                handle();
                None
            }
            Some(Fault::ShortBody) => {
                let mut response = handle();
                response.body.truncate(response.body.len() / 2);
                Some(response)
            }
            Some(Fault::CutBody) => {
                let response = handle();
                (withheld, close) = (response.body.len().div_ceil(2), true);
                Some(response)
            }
            Some(Fault::Delay(delay)) => {
                latency += delay;
                Some(handle())
            }
        };

        let mut bytes = Vec::new();
        if let Some(response) = &response {
            bytes = response.head();
            if request.method != "HEAD" {
                bytes.extend_from_slice(&response.body[..response.body.len() - withheld]);
            }
        }
        let release = Instant::now().max(start + latency);
        let status = response.map(|response| response.status);
        self.log.exchanges.push(Exchange { request, connection, status, start, end: release });
        Outcome { bytes, release, close: close || status.is_none() }
    }
}
