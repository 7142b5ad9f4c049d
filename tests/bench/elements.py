# SPDX-License-Identifier: GPL-2.0-only
"""Fill the peers' sets over netlink, as their tools do. In User Mode Linux those take minutes."""
import socket
import struct

NETLINK_NETFILTER = 12
REQUEST, ACK, CREATE, NESTED = 1, 4, 0x400, 0x8000
NET_ORDER = 0x4000
IPSET_ADD, NFT_NEWSETELEM, BATCH_BEGIN, BATCH_END, NFTABLES = 0x609, 0xa0c, 16, 17, 10
NETDEV = 5
PER_MESSAGE = 1000


def attribute(kind, value):
    return struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def nest(kind, *attributes):
    return attribute(NESTED | kind, b"".join(attributes))


def message(kind, flags, family, body=b"", resource=0):
    return (struct.pack("IHH8x", 20 + len(body), kind, REQUEST | flags) +
            struct.pack("!BxH", family, resource) + body)


def family_of(size):
    return socket.AF_INET if size == 4 else socket.AF_INET6


def save(path, items, encode):
    with open(path, "wb") as file:
        for at in range(0, len(items), PER_MESSAGE):
            datagram = encode(items[at:at + PER_MESSAGE])
            file.write(struct.pack("I", len(datagram)) + datagram)


def each(template, size, addresses):
    """The template ends with an address, and is repeated with each of these."""
    head = template[:-size]
    return b"".join([head + address.to_bytes(size, "big") for address in addresses])


def save_for_ipset(path, size, addresses, lengths=None):
    protocol, name, line, data, many, ip, cidr = 1, 2, 9, 7, 8, 1, 3
    address = nest(ip, attribute(NET_ORDER | (1 if size == 4 else 2), bytes(size)))
    by_length = [nest(data, attribute(cidr, bytes([length])), address) for length in range(129)]

    def encode(items):
        entries = (b"".join(each(by_length[length], size, [first]) for first, length in items)
                   if lengths else each(nest(data, address), size, items))
        return message(IPSET_ADD, ACK, family_of(size), b"".join([
            attribute(protocol, b"\6"), attribute(name, b"listed\0"), attribute(line, bytes(4)),
            nest(many, entries)]))

    save(path, list(zip(addresses, lengths)) if lengths else addresses, encode)


def save_for_nft(path, size, addresses, intervals=False, family=None):
    """Intervals are given as their first address and the one after their last, in turn."""
    table, name, elements, element, key, value, flags = 1, 2, 3, 1, 1, 1, 3
    address = nest(key, attribute(value, bytes(size)))
    kinds = nest(element, address), nest(element, attribute(flags, b"\0\0\0\1"), address)

    def encode(items):
        entries = (b"".join(each(kinds[at % 2], size, [edge]) for at, edge in enumerate(items)
                            if edge < 1 << 8 * size)
                   if intervals else each(kinds[0], size, items))
        body = attribute(table, b"bench\0") + attribute(name, b"listed\0") + nest(elements, entries)
        return b"".join([message(BATCH_BEGIN, 0, 0, resource=NFTABLES),
                         message(NFT_NEWSETELEM, ACK | CREATE, family or family_of(size), body),
                         message(BATCH_END, 0, 0, resource=NFTABLES)])

    save(path, addresses, encode)


def save_for_trie(path, addresses, lengths):
    """The keys of a BPF LPM trie of IPv4 prefixes."""
    path.write_bytes(b"".join([struct.pack("I", length) + address.to_bytes(4, "big")
                               for address, length in zip(addresses, lengths)]))


def send(path):
    with open(path, "rb", 1 << 20) as file, \
            socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_NETFILTER) as kernel:
        while head := file.read(4):
            kernel.send(file.read(*struct.unpack("I", head)))
            if error := struct.unpack_from("i", kernel.recv(4096), 16)[0]:
                raise OSError(-error, f"the kernel refused {path}")
