"""brink-elt.toml: its fields, and the rules between them."""

import os
import re
import tomllib
from contextlib import suppress
from datetime import date, time
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from .errors import SettingsError, printable

ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")
ID_RULE = "must start with a letter or digit and hold up to 128 letters, digits and ._-"
HASH_KEY_VARIABLE = "BRINK_ELT_HASH_KEY"

# Redshift's COPY takes one JSON document of up to 4 MB.
DIRECT_BYTES = 4 * 2**20 - 1
FILE_BYTES = 256 * 2**20 - 1

Landing = Literal["prepared", "direct"]
Positive = Annotated[int, Meta(ge=1)]
Days = Annotated[int, Meta(ge=0, le=36_500)]
Dates = Annotated[tuple[date, ...], Meta(max_length=2500)]
SchemaName = Annotated[str, Meta(pattern=r"^[a-z_][a-z0-9_]{0,126}\Z")]

_API_SETTINGS = (
    "access_token_env",
    "lookback_days",
    "seconds_between_calls",
    "concurrent_calls",
    "timeout_seconds",
    "day_ends_at",
)
_SETTINGS_OF_ANY_SOURCE = ("url", "folder", "max_object_bytes", "allow_other_business_dates")


class _Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Source(_Section, frozen=True):
    url: str
    folder: str
    format: Literal["json", "xml"] = "json"
    tenant_id: str | None = None
    tenant_pattern: str | None = None
    path_pattern: str | None = None
    suffixes: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_object_bytes: Positive | None = None
    same_day: Literal["merge", "latest_file"] = "merge"
    allow_other_business_dates: bool = False
    landing: Landing | None = None
    land_card_data: bool | None = None
    requester_pays: bool = False
    access_token_env: str | None = None
    lookback_days: Annotated[int, Meta(ge=1, le=366)] = 3
    seconds_between_calls: Annotated[float, Meta(ge=0, le=86_400)] = 120
    concurrent_calls: Annotated[int, Meta(ge=1, le=64)] = 5
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 300
    day_ends_at: Annotated[time, Meta(tz=False)] = time(4)

    @property
    def is_api(self) -> bool:
        return self.url.startswith(("https://", "http://"))

    @property
    def identity(self) -> tuple[str, str]:
        """What a source is known by, so that its URL may change."""
        return self.folder, self.format

    @property
    def prefix(self) -> str:
        return "" if self.path_pattern else f"fleet/{self.folder}/"

    @property
    def size_limit(self) -> int:
        return self.max_object_bytes or (DIRECT_BYTES if self.landing == "direct" else FILE_BYTES)


class Tenant(_Section, frozen=True):
    name: str | None = None
    region: str | None = None
    location_token_env: str | None = None
    source: str | None = None
    time_zone: str | None = None
    opened: date | None = None
    closed: date | None = None
    closed_dates: Dates = ()


class Schemas(_Section, frozen=True):
    landing: SchemaName = "landing"
    base: SchemaName = "brink_base"
    staging: SchemaName = "staging"
    presentation: SchemaName = "presentation"
    audit: SchemaName = "audit"


class Retention(_Section, frozen=True):
    personal_data_days: Days | None = None
    receipt_days: Days | None = None


class Settings(_Section, frozen=True, dict=True):
    company_id: str
    workspace: str
    export: bool = True
    dbt: Literal["auto", "bundled", "elsewhere"] = "auto"
    alias_prefix: Annotated[str, Meta(pattern=r"^([a-z_][a-z0-9_]{0,63})?\Z")] = ""
    time_zone: str | None = None
    closed_dates: Dates = ()
    landing: Landing = "prepared"
    land_card_data: bool = False
    personal_data: Literal["keep", "hash", "drop"] = "keep"
    names: str | None = None
    copy_concurrency: Annotated[int, Meta(ge=1, le=256)] = 16
    workers: Positive | None = None
    lock_wait_seconds: Annotated[int, Meta(ge=0)] = 900
    queue_url: str | None = None
    state_dir: str = ".brink-elt"
    sources: tuple[Source, ...] = ()
    tenants: dict[str, Tenant] = field(default_factory=dict)
    schemas: Schemas = Schemas()
    retention: Retention = Retention()

    @property
    def tenant_ids(self) -> set[str]:
        return {*self.tenants, *(source.tenant_id for source in self.sources if source.tenant_id)}

    @cached_property
    def api_stores(self) -> dict[str, Source]:
        """The stores that have a location token, each with the source to ask."""
        return {
            name: source
            for name, tenant in sorted(self.tenants.items())
            for source in self.sources
            if tenant.location_token_env
            and source.is_api
            and tenant.source in (None, source.folder)
        }

    def tenant(self, tenant_id: str) -> Tenant:
        """A store's own settings, filled in from the top level."""
        own = self.tenants.get(tenant_id, Tenant())
        dates = tuple(sorted({*own.closed_dates, *self.closed_dates}))
        return replace(own, time_zone=own.time_zone or self.time_zone, closed_dates=dates)


def load_settings(path: str | os.PathLike[str] = "brink-elt.toml") -> Settings:
    """Read and check a settings file. Its relative paths start at the file."""
    file = Path(path)
    try:
        found = msgspec.convert(tomllib.loads(file.read_text("utf-8-sig")), Settings)
        settings = _resolve(found, file.resolve().parent)
        _check(settings)
    except FileNotFoundError:
        raise SettingsError(
            f"{file} does not exist. Write one with `brink-elt init`, or pass --config FILE."
        ) from None
    except (OSError, ValueError, msgspec.ValidationError) as error:
        cause = str(error).replace("Object contains unknown field", "unknown setting")
        cause = cause.replace("Object missing required field", "missing setting")
        raise SettingsError(printable(f"{file}: {cause.replace('`$.', '`')}")) from None
    return settings


def _resolve(settings: Settings, base: Path) -> Settings:
    sources = tuple(
        _resolve_api(source)
        if source.is_api
        else replace(
            source,
            url=_location(source.url, base),
            landing=source.landing or settings.landing,
            land_card_data=(
                settings.land_card_data if source.land_card_data is None else source.land_card_data
            ),
        )
        for source in settings.sources
    )
    return replace(
        settings,
        workspace=_location(settings.workspace, base),
        state_dir=str(base / Path(settings.state_dir).expanduser()),
        names=str(base / Path(settings.names).expanduser()) if settings.names else None,
        sources=sources,
    )


def _resolve_api(source: Source) -> Source:
    """The url is never shown, since a wrong one may hold a token."""
    url, is_loopback = urlsplit(source.url), False
    with suppress(ValueError):
        is_loopback = url.hostname == "localhost" or ip_address(url.hostname or "").is_loopback
    plain = r"https?://([A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?(/[\w-]+)*/?"
    if not re.fullmatch(plain, source.url, re.ASCII) or len(source.url) > 300:
        raise ValueError(
            "the url of an API source is the server alone, as in https://api.example.invalid, "
            "with no Sales2.svc, login or query"
        )
    if url.scheme == "http" and not is_loopback:
        raise ValueError("the url of an API source needs https, or its tokens could be read")
    default = Source(source.url, source.folder, format=source.format)
    for name in {*source.__struct_fields__} - {*_API_SETTINGS, *_SETTINGS_OF_ANY_SOURCE}:
        if getattr(source, name) not in (getattr(default, name), "prepared"):
            raise ValueError(f"source {source.folder!r}: {name} is for files, and this is an API")
    return replace(source, url=source.url.rstrip("/"), format="xml", landing="prepared")


def _location(url: str, base: Path) -> str:
    if re.fullmatch(r"s3://[A-Za-z0-9._-]+(/.*)?", url):
        return url.rstrip("/")
    if "://" in url or not url:
        raise ValueError(
            "a source's url and the workspace must be s3://bucket/prefix or a folder. "
            "A source may also be Brink's API, at https://"
        )
    return str((base / Path(url).expanduser()).resolve())


def _check(settings: Settings) -> None:
    for name in (settings.company_id, *settings.tenants):
        _check_id(name)
    for zone in (settings.time_zone, *(tenant.time_zone for tenant in settings.tenants.values())):
        try:
            if zone is not None:
                ZoneInfo(zone)
        except ZoneInfoNotFoundError, ValueError, OSError:
            raise ValueError(f"time_zone {zone!r} is not a name like America/Chicago") from None
    for name, tenant in settings.tenants.items():
        if tenant.opened and tenant.closed and tenant.closed < tenant.opened:
            raise ValueError(f"tenants.{name} is closed before it is opened")
        for label in filter(None, (tenant.name, tenant.region)):
            if len(label.encode()) > 256 or re.search(r"[\x00-\x1f]", label):
                raise ValueError(
                    f"tenants.{name}: name and region take one line of up to 256 bytes"
                )
    if len(settings.workspace) > 300:
        raise ValueError("workspace is longer than 300 characters")
    seen = set()
    for source in settings.sources:
        try:
            _check_source(source, settings)
            if (source.url, source.folder, source.format) in seen:
                raise ValueError("is listed twice")
        except (ValueError, re.error) as error:
            raise ValueError(f"source {source.folder!r}: {error}") from None
        seen.add((source.url, source.folder, source.format))
    _check_api_stores(settings)


def _check_api_stores(settings: Settings) -> None:
    folders = [source.folder for source in settings.sources if source.is_api]
    if len(set(folders)) < len(folders):
        raise ValueError("two API sources have the same folder. Give each a name of its own")
    users: dict[str, str] = {}
    for name, tenant in settings.tenants.items():
        if tenant.location_token_env is None:
            if tenant.source:
                raise ValueError(f"tenants.{name} has a source, so it needs location_token_env")
            if folders and len(folders) == len(settings.sources) and not tenant.closed:
                raise ValueError(f"tenants.{name} needs location_token_env, or its `closed` date")
            continue
        _check_variable(f"tenants.{name}.location_token_env", tenant.location_token_env)
        if (other := users.setdefault(tenant.location_token_env, name)) != name:
            raise ValueError(f"tenants.{other} and tenants.{name} have the same location_token_env")
        if not folders:
            raise ValueError(f"tenants.{name} has a location token, but no source has an https url")
        if tenant.source not in folders and (tenant.source or len(folders) > 1):
            raise ValueError(f"tenants.{name} needs `source`, one of: {', '.join(folders)}")
    if idle := set(folders) - {source.folder for source in settings.api_stores.values()}:
        raise ValueError(
            f"source {min(idle)!r} has no store. Add a [tenants.<id>] with location_token_env"
        )


def _check_variable(setting: str, name: str | None) -> None:
    """Capitals tell a variable's name from a token that was pasted here, which must not be shown."""
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,127}", name or ""):
        raise ValueError(
            f"{setting} must be the name of an environment variable in capitals, such as "
            "BRINK_TOKEN. The token itself goes in that variable"
        )


def _check_id(name: str) -> None:
    if not ID.fullmatch(name):
        raise ValueError(f"the id {name!r} {ID_RULE}")


def _check_source(source: Source, settings: Settings) -> None:
    folder = source.folder
    if "/" in folder or not folder.strip(". ") or not folder.isprintable() or len(folder) > 64:
        raise ValueError("folder must be one name of up to 64 characters, without a slash")
    if source.is_api:
        _check_variable("access_token_env", source.access_token_env)
        return
    for name in _API_SETTINGS:
        if getattr(source, name) != getattr(Source(source.url, folder), name):
            raise ValueError(f"{name} is for Brink's API, whose url starts with https://")
    in_path = set(re.compile(source.path_pattern or "").groupindex)
    if source.path_pattern and not in_path >= {"year", "month", "day"}:
        raise ValueError("path_pattern needs the groups year, month and day")
    ways = [source.tenant_id is not None, source.tenant_pattern is not None, "tenant_id" in in_path]
    if sum(ways) != 1:
        raise ValueError(
            "a reply names no store, so set exactly one of tenant_id, tenant_pattern, "
            "or a tenant_id group in path_pattern"
        )
    if source.tenant_id is not None:
        _check_id(source.tenant_id)
    pattern = source.tenant_pattern
    if pattern is not None and "tenant_id" not in re.compile(pattern).groupindex:
        raise ValueError("tenant_pattern needs a group (?P<tenant_id>...)")
    if not all(re.fullmatch(r"(\.[A-Za-z0-9]+)*", suffix) for suffix in source.suffixes):
        raise ValueError('suffixes must look like ".json.gz", or be "" for keys that have none')
    if f"{settings.workspace}/".startswith(f"{source.url.rstrip('/')}/{source.prefix}"):
        raise ValueError("holds the workspace, so it would read its own snapshots. Move one")
    if source.landing == "direct":
        _check_direct(source, settings)


def _check_direct(source: Source, settings: Settings) -> None:
    refusals = {
        "lands files whole, so it needs land_card_data = true": not source.land_card_data,
        "cannot apply a personal_data treatment": settings.personal_data != "keep",
        'needs format = "json"': source.format != "json",
        "cannot read .gz files": any(s.lower().endswith(".gz") for s in source.suffixes),
        'cannot apply same_day = "latest_file"': source.same_day != "merge",
    }
    for cause, applies in refusals.items():
        if applies:
            raise ValueError(f'landing = "direct" {cause}')
