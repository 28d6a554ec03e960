"""Two ways for an actor to reach the study. Each returns (status, final path, text)."""

import urllib.error
import urllib.parse
import urllib.request


class AppTransport:
    def __init__(self, app):
        self.client = app.test_client()

    def request(self, path, fields=None):
        method = "GET" if fields is None else "POST"
        with self.client.open(path, method=method, data=fields, follow_redirects=True) as response:
            self.headers, self.data = response.headers, response.data
            return response.status_code, response.request.path, self.data.decode(errors="replace")


class HttpTransport:
    def __init__(self, url):
        self.url = url
        self.opener = urllib.request.build_opener(
            urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({})
        )

    def request(self, path, fields=None):
        data = None if fields is None else urllib.parse.urlencode(fields, doseq=True).encode()
        try:
            response = self.opener.open(urllib.parse.urljoin(self.url, path), data, timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            self.headers, self.data = response.headers, response.read()
            path = urllib.parse.urlsplit(response.url).path
            return response.status, path, self.data.decode(errors="replace")
