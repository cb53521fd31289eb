"""A school's own certificates and its proxy, all on the loopback address."""

import select
import shutil
import socket
import ssl
import subprocess
import threading
from base64 import b64encode
from contextlib import ExitStack, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

from causeline.cli import main
from causeline.config.endpoint import find_endpoint
from causeline.config.settings.resolver import resolve
from causeline.llm.store import users_store
from causeline.lsp.options import Options
from llm.stand_in import serving

KEY = "key-of-the-test"
# Only the stand-in proxy is ever given this name, and it looks nothing up.
FAR = "https://llm.invalid/v1"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """A folder with a certificate authority, and servers' certificates from it."""
    if not shutil.which("openssl"):
        pytest.skip("openssl was not found")
    folder = tmp_path_factory.mktemp("school")

    def openssl(command):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)

    for name in ("ca", "server"):
        openssl(f"ecparam -name prime256v1 -genkey -noout -out {name}.key")
        openssl(f"req -new -key {name}.key -subj /CN={name} -out {name}.csr")
    (folder / "ca.ext").write_text("basicConstraints=critical,CA:TRUE\nkeyUsage=keyCertSign\n")
    openssl("x509 -req -in ca.csr -signkey ca.key -extfile ca.ext -out ca.pem")
    ours = "IP:127.0.0.1,DNS:llm.invalid"
    for name, names, days in (("good", ours, 2), ("old", ours, 0), ("misnamed", "DNS:other.invalid", 2)):
        (folder / "server.ext").write_text(f"subjectAltName={names}\n")
        signed = "-CA ca.pem -CAkey ca.key -CAcreateserial -extfile server.ext"
        openssl(f"x509 -req -in server.csr {signed} -days {days} -out {name}.pem")
    return folder


def tls(school, name="good"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(school / f"{name}.pem", school / "server.key")
    return context


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def secure(school, stack, monkeypatch):
    def start(name="good", url=None):
        server = stack.enter_context(serving(tls(school, name)))
        monkeypatch.setenv("CAUSELINE_LLM_URL", url or server.url)
        monkeypatch.setenv("CAUSELINE_LLM_KEY", KEY)
        return server

    return start


class Relay(BaseRequestHandler):
    def handle(self):
        proxy, head = self.server, b""
        while b"\r\n\r\n" not in head and (more := self.request.recv(65536)):
            head += more
        proxy.seen += head
        if proxy.refusal:
            return self.request.sendall(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % proxy.refusal)
        with socket.create_connection(proxy.target.server_address) as far, suppress(OSError):
            if head.startswith(b"CONNECT"):
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                far.sendall(head)
            other = {far: self.request, self.request: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                proxy.seen += data
                other[ready].sendall(data)
        return None


@pytest.fixture
def proxy_to(stack, monkeypatch):
    def start(target, refusal=0, login="", tls=None):
        proxy = stack.enter_context(ThreadingTCPServer(("127.0.0.1", 0), Relay))
        proxy.daemon_threads, proxy.target, proxy.refusal, proxy.seen = True, target, refusal, b""
        if tls:
            proxy.socket = tls.wrap_socket(proxy.socket, server_side=True)
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(proxy.shutdown)
        proxy.address = f"{'https' if tls else 'http'}://{login}127.0.0.1:{proxy.server_address[1]}"
        monkeypatch.setenv("CAUSELINE_LLM_PROXY", proxy.address)
        return proxy

    return start


@pytest.fixture
def trusting(school, monkeypatch):
    monkeypatch.setenv("CAUSELINE_LLM_CERTIFICATE", str(school / "ca.pem"))


def test_an_unknown_certificate_is_named_and_costs_no_question(explain, secure, monkeypatch):
    monkeypatch.setenv("CAUSELINE_LLM_DAILY_LIMIT", "1")
    server = secure()
    for _ in range(3):
        code, out, err = explain("--yes")
        assert code == 2 and "certificate" in err and "llm_certificate" in err and "TypeError in" in out
    assert (server.requests, users_store().left_today(find_endpoint())) == ([], 1)
    assert "证书不受信任" in explain("--yes", "--language", "zh-cn")[2]


@pytest.mark.parametrize(
    "saved",
    [
        lambda pem: pem.encode(),
        lambda pem: ("# École\n" + pem).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda pem: pem.encode("utf-16"),
        ssl.PEM_cert_to_DER_cert,
    ],
)
@pytest.mark.parametrize("name", ["ca", "good"])
def test_a_certificate_file_beside_the_settings_file(explain, secure, school, machine, saved, name):
    machine.settings.with_name("school.cer").write_bytes(saved((school / f"{name}.pem").read_text()))
    machine.settings.write_text('version = 1\nllm_certificate = "school.cer"')
    server = secure()
    assert "AI-written" in explain("--yes")[1]
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(("name", "said"), [("old", "has expired"), ("misnamed", "for another address")])
def test_the_file_excuses_nothing_else(explain, secure, trusting, name, said):
    server = secure(name)
    assert said in explain("--yes")[2] and not server.requests


@pytest.mark.parametrize(
    ("name", "said"),
    [("gone.pem", "can't be read"), ("", "can't be read"), ("server.key", "holds no certificate")],
)
def test_a_certificate_file_that_cannot_be_used(explain, secure, school, monkeypatch, name, said):
    server = secure()
    monkeypatch.setenv("CAUSELINE_LLM_CERTIFICATE", str(school / name))
    assert said in explain("--yes")[2] and not server.requests


def test_a_relative_variable_cannot_reach_a_projects_certificate(explain, secure, school, monkeypatch):
    server = secure()
    monkeypatch.chdir(school)
    monkeypatch.setenv("CAUSELINE_LLM_CERTIFICATE", "ca.pem")
    assert "full path" in explain("--yes")[2] and not server.requests


def test_https_to_a_server_that_does_not_speak_it(explain, llm, monkeypatch):
    monkeypatch.setenv("CAUSELINE_LLM_URL", llm.url.replace("http", "https"))
    monkeypatch.setattr(
        "llm.stand_in.Handler.handle",
        lambda self: self.wfile.write(b"HTTP/1.1 400 No\r\n" * 9 + self.request.recv(9999)),
    )
    assert "No encrypted connection" in explain("--yes")[2]


@pytest.mark.parametrize("is_encrypted", [False, True])
def test_a_proxy_gets_its_login_and_sees_neither_key_nor_code(
    explain, secure, school, trusting, proxy_to, is_encrypted
):
    server = secure(url=FAR)
    proxy = proxy_to(server, login="ada:p%40ss@", tls=is_encrypted and tls(school))
    assert "AI-written" in explain("--yes")[1]
    assert proxy.seen.startswith(b"CONNECT llm.invalid:443") and b64encode(b"ada:p@ss") in proxy.seen
    assert KEY.encode() not in proxy.seen and b"print(age" not in proxy.seen
    assert "proxy-authorization" not in server.headers[0]


def test_a_proxy_that_opens_the_connection_is_a_certificate_failure(explain, secure, proxy_to):
    proxy_to(server := secure(url=FAR))
    assert "certificate shown for https://llm.invalid" in explain("--yes")[2] and not server.requests


def test_a_plain_address_goes_through_the_proxy_but_this_computer_does_not(
    explain, llm, other, proxy_to, monkeypatch
):
    proxy = proxy_to(other)
    assert "AI-written" in explain("--yes")[1] and not proxy.seen
    monkeypatch.setenv("CAUSELINE_LLM_URL", "http://llm.invalid/v1")
    assert "AI-written" in explain("--yes")[1] and len(other.requests) == 1
    monkeypatch.setenv("CAUSELINE_LLM_KEY", KEY)
    assert "unencrypted" in explain("--yes")[2] and KEY.encode() not in proxy.seen


@pytest.mark.parametrize(("status", "said"), [(407, "wants a user name"), (403, "didn't connect to")])
def test_a_proxys_refusal_is_named_without_its_password(explain, proxy_to, monkeypatch, caplog, status, said):
    monkeypatch.setenv("CAUSELINE_LLM_URL", FAR)
    caplog.set_level("DEBUG")
    proxy_to(None, status, "ada:secret@")
    err = explain("--yes", "--verbose")[2]
    assert said in err and "secret" not in err + caplog.text


def test_a_proxy_that_has_stopped(explain, monkeypatch):
    monkeypatch.setenv("CAUSELINE_LLM_URL", FAR)
    with serving() as stopped:
        monkeypatch.setenv("CAUSELINE_LLM_PROXY", stopped.host.removeprefix("http://"))
    assert f"through the proxy {stopped.host}" in explain("--yes")[2]


@pytest.mark.parametrize(
    "address", ["socks5://ada:secret@a:1", "http://a/proxy.pac", "ada:secret", "http://"]
)
def test_an_odd_proxy_is_refused_and_never_shown(
    explain, llm, machine, monkeypatch, capsys, tmp_path, address
):
    monkeypatch.setenv("CAUSELINE_LLM_PROXY", address)
    assert "proxy's address can't be used" in explain("--yes")[2]
    machine.settings.write_text(f'version = 1\nllm_proxy = "{address}"')
    main(["doctor", str(tmp_path)])
    out = capsys.readouterr().out
    assert "`llm_proxy` must look like" in out and "secret" not in out and not llm.requests


@pytest.mark.parametrize("line", ['llm_proxy = "http://127.0.0.1:9"', 'llm_certificate = "ca.pem"'])
def test_a_course_cannot_set_either(explain, llm, tmp_path, line):
    (tmp_path / "causeline.toml").write_text(f"version = 1\n{line}")
    code, _, err = explain("--yes")
    assert (code, llm.requests) == (2, []) and line.split()[0] in err


def test_an_editor_cannot_set_either_as_it_may_speak_for_a_workspace(tmp_path):
    names = ("llmProxy", "llm_proxy", "llmCertificate", "llm_certificate")
    options, _ = Options().updated({"llmUrl": FAR} | dict.fromkeys(names, str(tmp_path)), tmp_path)
    endpoint = resolve(options.overrides(None, is_trusted=True), None).endpoint()
    assert (endpoint.url, endpoint.proxy, endpoint.certificate) == (FAR, None, None)


@pytest.mark.parametrize("locked", ["http://lab.invalid:3128", ""])
def test_a_labs_lock_wins_over_the_variable(machine, monkeypatch, locked):
    monkeypatch.setenv("CAUSELINE_LLM_URL", FAR)
    monkeypatch.setenv("CAUSELINE_LLM_PROXY", "http://own.invalid:1")
    machine.policy.write_text(f'version = 1\n[locked]\nllm_proxy = "{locked}"')
    endpoint = resolve(Options().overrides(None, is_trusted=True), None).endpoint()
    assert str(endpoint.proxy or "") == locked
