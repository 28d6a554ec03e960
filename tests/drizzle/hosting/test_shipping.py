import msgspec

from drizzle.browser_games import Store
from drizzle.hosting import ProgramSpec
from drizzle.hosting.cluster import shipping
from drizzle.hosting.server.messages import DismissServer, StartProgram
from tests.support.programs import pin, write_server


def test_a_file_goes_to_a_node_once_and_a_server_waits_for_its_own(tmp_path, monkeypatch):
    def start(key, version):
        places = {"store": str(tmp_path / "pinned"), "home": "", "folder": "", "ticket": ""}
        return StartProgram(key, ProgramSpec(command=[], values={}, version=version, **places), "")

    def ship(command):
        """Gives the names that were sent before the command was."""
        names, commands, queued = set(), [], [command]
        while not commands:
            parcel, commands = shipper.pack(queued)
            shipping.unpack(parcel, node.folder)
            names, queued = names | {piece.name for piece in parcel}, []
        assert commands == [command]
        return names

    monkeypatch.setattr(shipping, "_PARCEL_BYTES", 100)
    shipper, node = shipping.Shipper(), Store(tmp_path / "node")
    write_server(tmp_path, "", a_txt="a" * 250, empty_txt="")
    first = start(0, pin(tmp_path))
    assert shipper.pack([first])[1] == []
    assert shipper.pack([DismissServer(0)])[1] == [first, DismissServer(0)]

    shipper = shipping.Shipper()
    assert len(ship(first)) == 4
    assert node.find(first.spec.version).paths["a.txt"].read_bytes() == b"a" * 250
    assert not ship(msgspec.structs.replace(first, key=1))
    write_server(tmp_path, "", a_txt="edited")
    assert len(ship(start(2, pin(tmp_path)))) == 2  # that file and the listing
    assert not ship(start(3, "0" * 32))  # The node fails this match, and goes on.
