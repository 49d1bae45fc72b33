"""Who may use the chat, and what they may change."""

import ipaddress
from dataclasses import dataclass, field
from secrets import compare_digest

from rag.errors import InputError


@dataclass(frozen=True)
class Access:
    local: bool = True  # only this machine can connect
    logins: dict[str, str] = field(default_factory=dict, repr=False)
    read_only: bool = False

    @classmethod
    def of(cls, host: str, users: str | None, read_only: bool) -> "Access":
        access = cls(is_loopback(host), _parse_logins(users or ""), read_only)
        if not (access.local or access.logins or read_only):
            raise InputError(
                f"On {host or 'every address'} anyone could change your library. "
                "Set RAG_USERS=name:password,name:password or add --read-only."
            )
        return access

    @property
    def anonymous(self) -> bool:
        """Visitors have no names, and are told apart by a cookie."""
        return self.read_only and not self.logins

    @property
    def private(self) -> bool:
        """The one user is whoever started the server, and may see its paths and addresses."""
        return self.local and not self.logins and not self.read_only

    def admits(self, name: str, password: str) -> bool:
        right = self.logins.get(name, "")
        return compare_digest(password.encode(), right.encode()) and name in self.logins


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _parse_logins(users: str) -> dict[str, str]:
    logins: dict[str, str] = {}
    for place, entry in enumerate(users.split(",") if users else [], 1):
        name, _, password = (part.strip() for part in entry.partition(":"))
        # The entry is left out of the message, for it may be a password.
        if not name or not password:
            raise InputError(
                f"Entry {place} of RAG_USERS lacks a name or a password. "
                "Write name:password,name:password."
            )
        if name in logins:
            raise InputError(f"RAG_USERS names {name!r} twice. Give each user one password.")
        logins[name] = password
    return logins
