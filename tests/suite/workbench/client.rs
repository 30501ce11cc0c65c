//! Starts servers on loopback and talks HTTP to them. The browser tests use it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Names that would run as script, or end the page's own, if they were ever taken for markup.
pub const MARKUP_IR: &str = r#"target triple = "aie2"
define i32 @"</script><script>window.ran=1</script>"(i32 %"<img src=x onerror=window.ran=1>") {
"<!--<script>":
  br label %"<b id=ran>"
"<b id=ran>":
  %i = phi i32 [ 0, %"<!--<script>" ], [ %"<i id=ran>", %"<b id=ran>" ]
  %"<i id=ran>" = add i32 %i, %"<img src=x onerror=window.ran=1>"
  %more = icmp ne i32 %"<i id=ran>", 7
  br i1 %more, label %"<b id=ran>", label %exit
exit:
  ret i32 %i
}
"#;

/// A child that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn aie_eqsat(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
    command.current_dir(folder).args(arguments).env("XDG_STATE_HOME", folder.join("state"));
    command
}

/// The server, and the address that it printed.
pub fn start_workbench(folder: &Path, arguments: &[&str]) -> (Running, String) {
    let mut command = aie_eqsat(folder, &["workbench"]);
    let mut server = Running(command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut address = String::new();
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut address).unwrap();
    assert!(address.starts_with("http://127.0.0.1:"), "the workbench did not start");
    (server, address.trim().to_owned())
}

/// The status and body of the answer. Each of `headers` is a whole line.
pub fn exchange(socket: &str, method_and_path: &str, headers: &[String], body: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(socket).unwrap();
    let (headers, length) = (headers.join("\r\n"), body.len());
    let request = format!("{method_and_path} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
    (head[0].split(' ').nth(1).unwrap().parse().unwrap(), body)
}
