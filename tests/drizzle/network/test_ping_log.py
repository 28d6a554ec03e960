import msgspec
import pytest

from drizzle.errors import LatencyError
from drizzle.network import RoundTripTrace, read_trace

RTTS = [40, 42, 90, 44, 34]
WANTED = RoundTripTrace.of(list(enumerate(RTTS)))
LINUX = "64 bytes from 192.0.2.1: icmp_seq={n} ttl=57 time={ms}.0 ms"
WINDOWS = "Reply from 192.0.2.1: bytes=32 time={ms}ms TTL=57"
WINDOWS_END = """
Ping statistics for 192.0.2.1:
    Packets: Sent = 5, Received = 5, Lost = 0 (0% loss),
Approximate round trip times in milli-seconds:
    Minimum = 34ms, Maximum = 90ms, Average = 50ms
"""
MIDNIGHT = ["23:59:58", "23:59:59", "00:00:00", "00:00:01", "00:00:02"]


def log(line, numbers=range(1, 6), stamps=("",) * 5):
    rows = zip(numbers, RTTS, stamps, strict=True)
    return "".join(stamp + line.format(n=n, ms=ms) + "\n" for n, ms, stamp in rows)


@pytest.fixture
def read(tmp_path):
    def reading(text, encoding="utf-8"):
        (tmp_path / "a.txt").write_bytes(text.encode(encoding))
        return read_trace(tmp_path / "a.txt")

    return reading


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (log("[170000000{n}.0{ms}000] " + LINUX), "utf-8"),
        (log("64 Bytes von a.example (::1): icmp_seq={n} ttl=57 Zeit={ms},0 ms"), "utf-8"),
        (log("64 bytes from 192.0.2.1: seq={n} ttl=57 time={ms}.000 ms", range(5)), "utf-8"),
        (log("12:00:0{n}.0{ms}000 16 bytes from ::1, icmp_seq={n} hlim=5 time={ms} ms"), "utf-8"),
        (log(LINUX, [65534, 65535, 0, 1, 2]), "utf-8"),
        (log(LINUX, stamps=[f"Mar {1 + (t < '1'):02} {t} " for t in MIDNIGHT]), "utf-8"),
        (log(LINUX) + LINUX.format(n=2, ms=900) + " (DUP!)", "utf-8"),
        ("\nPinging 192.0.2.1 with 32 bytes of data:\n" + log(WINDOWS) + WINDOWS_END, "utf-16"),
        (log("3/13/2021 1:47:1{n} PM - " + WINDOWS), "utf-16"),
        (log("Reply from 2001:db8::10:20:3{n}: time={ms}ms "), "utf-8"),
        (log("Réponse de 192.0.2.1\xa0: octets=32 temps={ms}\xa0ms TTL=57"), "cp850"),
        (log("来自 192.0.2.1 的回复: 字节=32 时间={ms}ms TTL=57"), "gbk"),
        (log("192.0.2.1 からの応答: バイト数 =32 時間 ={ms}ms TTL=57"), "shift_jis"),
        (log("Ответ от 192.0.2.1: число байт=32 время={ms}мс TTL=57"), "cp866"),
        ("time_s,rtt_ms\n" + log(",{ms}", stamps=MIDNIGHT), "utf-8"),
        ("Timestamp;rtt_ms\n" + log("31.03.2025 12:00:0{n},5;{ms}"), "utf-8"),
        (log("2025-03-31 12:00:0{n},{ms}"), "utf-8"),
        (log("2025-03-31T1{n}:00:0{n}+0{n}:00,{ms}"), "utf-8"),
    ],
)
def test_every_form_gives_the_same_round_trips_a_second_apart(read, text, encoding):
    assert read(text, encoding).digest == WANTED.digest


@pytest.mark.parametrize(
    ("line", "loss"),
    [
        (LINUX, ""),
        (LINUX, "Request timeout for icmp_seq 4"),
        (LINUX, "From 192.0.2.9 icmp_seq=4 Destination Host Unreachable"),
        (WINDOWS, "Zeitüberschreitung der Anforderung."),
        (WINDOWS, "Reply from 192.0.2.9: Destination host unreachable."),
    ],
)
def test_the_last_round_trip_holds_where_a_reply_was_lost(read, line, loss):
    trace = read(log(line).replace(line.format(n=4, ms=44), loss))
    assert [trace.at(second + 0.5) for second in range(6)] == [40, 42, 90, 90, 34, 40]
    assert "lost 1 of the replies" in trace.ping.summary


def test_a_late_reply_goes_back_to_its_place_and_is_not_lost(read):
    lines = [LINUX.format(n=n, ms=ms) for n, ms in [(0, 40), (2, 44), (1, 1500)]]
    trace = read("\n".join([lines[0], "Request timeout for icmp_seq 1", *lines[1:]]))
    assert (trace.levels_ms, trace.ping.lost) == ([40, 1500, 44], 0)


def test_the_interval_is_read_wherever_the_file_shows_it_and_is_otherwise_said_to_be_assumed(read):
    summary = "5 packets transmitted, 5 received, 0% packet loss, time 8007ms"
    stamps = [f"12:00:0{2 * n} " for n in range(5)]
    for text in (log(LINUX) + summary, "$ ping -i 2 a\n" + log(LINUX), log(LINUX, stamps=stamps)):
        trace = read(text)
        assert trace.times_s == [0, 2, 4, 6, 8]
        assert "2 s apart" in trace.ping.summary
    assert "taken to be 1 s apart" in read(log(LINUX)).ping.summary


def test_a_time_out_on_windows_lasts_as_long_as_the_times_show(read):
    trace = read(
        f"11:59:59 PM {WINDOWS.format(ms=40)}\n12:00:04 AM Request timed out.\n"
        "12:00:05 AM Respuesta desde 192.0.2.1: bytes=32 tiempo<1m TTL=57"
    )
    assert (trace.at(5.9), trace.at(6)) == (40, 0.5)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (log(LINUX) * 2, "more than one run of ping.*line 6"),
        (log(LINUX, [500, 501, 502, 1, 2]), "more than one run of ping.*line 4"),
        ((log(WINDOWS) + WINDOWS_END) * 2, "more than one run of ping.*line 7"),
        ("Pinging 192.0.2.1 with 32 bytes of data:\nRequest timed out.", "has no reply"),
        (log("12:00:01 " + WINDOWS), "added to many lines at once"),
        (log("12:00:01.00{n} " + LINUX), "line 2 was sent no later"),
        (log(LINUX, stamps=["12:00:01 ", "", "", "", ""]), "Line 2 has no time"),
        (log(WINDOWS).replace("90ms", "90 s"), "Line 3 is a reply whose round trip cannot"),
        (log(WINDOWS).replace("90ms", "90000ms"), "line 3, the round trip is above"),
        ("time_s,rtt_ms\n" + log("12:0{n},{ms}"), "hours and minutes, or minutes and seconds"),
        ("time_s,rtt_ms\n" + log("0{n}/02/2025 12:00:00,{ms}"), "line 3, the date changes"),
        ("time_s,rtt_ms\n12:00:05,40\n12:00:01,40", "line 3, time_s is not later"),
        ("time_s,rtt_ms\n12:00:05,40\n6,40", "line 3, the time is '6'"),
        ("time,rtt_ms\n0,40\n1000,40", "needs one column time_s"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, text, reason):
    with pytest.raises(LatencyError, match=reason):
        read(text)


def test_a_table_that_quotes_ping_is_a_table_and_is_pinned_without_a_run(read):
    trace = read("time_s,rtt_ms,note\n" + log("{n},{ms}," + WINDOWS))
    assert trace == WANTED
    assert b"ping" not in msgspec.json.encode(trace)
