"""An authenticator app, written from RFC 6238 and not with the library that Sumur uses."""

import base64
import hmac
import time


def code_for(key, steps_ahead=0):
    digest = hmac.digest(base64.b32decode(key), (int(time.time()) // 30 + steps_ahead).to_bytes(8), "sha1")
    start = digest[-1] % 16
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"
