"""The way to an LLM's server: the proxy, the certificates to trust, and what to say when it fails."""

import re
import ssl
from collections.abc import Iterator
from pathlib import Path

import httpx2

from causeline.config.endpoint import Endpoint, LlmError

# A network that wants a proxy tends to drop other connections without a word.
SECONDS_TO_CONNECT = 20
_LARGEST_CERTIFICATE_FILE = 1 << 22
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)
# OpenSSL's codes. Windows and macOS have their own, which get the general message.
_CERTIFICATE_FAULTS = {
    **dict.fromkeys((9, 10), "certificate-date"),
    **dict.fromkeys((62, 64), "certificate-name"),
}


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """Return a client that sends the endpoint's key, and nothing from the environment. Raises LlmError."""

    async def set_headers(request: httpx2.Request) -> None:
        # The SDK takes headers from several OPENAI_* variables, and has no switch for that.
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "Content-Length": str(len(request.content)),
                "Content-Type": "application/json",
                "Accept": "application/json",
                "User-Agent": "causeline",
                **({"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}),
            }
        )

    trusted, proxy = _trusted(endpoint.certificate), None
    if endpoint.proxy:
        host = str(endpoint.proxy.host)
        context = trusted if host.startswith("https:") else None
        proxy = httpx2.Proxy(host, ssl_context=context, auth=endpoint.proxy.login)
    # A redirect, or a proxy from the environment, would take the code to a host that nobody chose for it.
    return httpx2.AsyncClient(
        verify=trusted,
        proxy=proxy,
        trust_env=False,
        follow_redirects=False,
        event_hooks={"request": [set_headers]},
    )


def _trusted(file: Path | None) -> ssl.SSLContext:
    """Return a context that trusts the system's certificates, and those in the file."""
    context = httpx2.create_ssl_context(trust_env=False)
    if file:
        try:
            context.load_verify_locations(cadata=_certificates_in(file))
        except (ssl.SSLError, ValueError, TypeError):
            raise LlmError("no-certificate", file=str(file)) from None
        except OSError as error:
            raise LlmError("certificate-file", file=str(file), reason=str(error.strerror)) from None
        # The file may hold the server's own certificate, or its issuer's, and not the root's.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _certificates_in(file: Path) -> str | bytes:
    """Return the PEM blocks, in whatever encoding an editor has saved them, or else the bytes, as DER."""
    with file.open("rb") as opened:
        content = opened.read(_LARGEST_CERTIFICATE_FILE)
    return "\n".join(_PEM.findall(content.replace(b"\0", b"").decode("latin-1"))) or content


def failure_of(error: BaseException, endpoint: Endpoint) -> LlmError:
    """Return the reason why a request got no response."""
    host, causes = endpoint.host, list(_causes(error))
    if refusal := next((each for each in causes if isinstance(each, ssl.SSLCertVerificationError)), None):
        return LlmError(_CERTIFICATE_FAULTS.get(getattr(refusal, "verify_code", 0), "certificate"), host=host)
    if refused := next((each for each in causes if isinstance(each, httpx2.ProxyError)), None):
        status = str(refused)[:3]
        return proxy_refusal(endpoint, int(status) if status.isdecimal() else 0)
    if not any(
        isinstance(each, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.InvalidURL) for each in causes
    ):
        return LlmError("broken-off", host=host)
    if any(type(each) is ssl.SSLError for each in causes):
        return LlmError("encryption", host=host)
    if endpoint.proxy:
        return LlmError("proxy-unreachable", host=host, proxy=str(endpoint.proxy))
    return LlmError("unreachable", host=host)


def proxy_refusal(endpoint: Endpoint, status: int) -> LlmError:
    reason = "proxy-login" if status == httpx2.codes.PROXY_AUTHENTICATION_REQUIRED else "proxy-refused"
    return LlmError(reason, host=endpoint.host, proxy=str(endpoint.proxy), status=status)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
