"""Locality-sensitive hashes of a field's words: MinHash, as datasketch computes it, or random hyperplanes."""

import numpy as np

from linkage.arrays import Array
from linkage.compiled import kernel, signed, step
from linkage.records import WHOLE, Words
from linkage.spelling import LETTERS, SPELLED, head, length, mix, role, shape

EDGE = 4  # A longer word also counts by its first and last letters, so that a typo leaves part of it alike.


def permutations(count: int, seed: int) -> Array:
    """The `affine32` permutations of `datasketch.MinHash(count, seed)`. Importing datasketch takes half a second."""
    random = np.random.RandomState(seed % 2**32)
    multipliers = random.randint(0, 1 << 31, count, dtype=np.uint32) * np.uint32(2) + np.uint32(1)
    return np.array([multipliers, random.randint(0, 1 << 32, count, dtype=np.uint32)])


def shingles(field: Words, roles: int) -> tuple[Array, Array]:
    """Each row's set as 32-bit hashes, and where each row's start. `roles` has a bit for each role that counts."""
    values = np.empty(2 * (field.starts[-1] - field.starts[0]), np.uint32)
    starts = np.zeros(len(field.starts), np.int64)
    _shingle(field, roles, values, starts)
    return values, starts


def minhash(values: Array, starts: Array, seed: int, out: Array) -> None:
    """Fill `out[k, row]` with each set's k-th hash value."""
    _minima(values, starts, permutations(len(out), seed), np.empty(len(out), np.uint32), out)


def hyperplanes(values: Array, starts: Array, seed: int, bits: int, out: Array) -> None:
    """Fill `out[k, row]` with the sides of `bits` random hyperplanes on which each set lies."""
    _sides(values, starts, permutations(len(out) * bits, seed), np.empty(len(out) * bits, np.int64), out)


@kernel
def _shingle(field: Words, roles: int, values: Array, starts: Array) -> None:
    count = 0
    for row in range(len(field.keys)):
        for word in range(field.starts[row], field.starts[row + 1] if field.keys[row, WHOLE] else 0):
            spelling, tag = field.words[word, 0], field.words[word, 1]
            if not roles >> role(tag) & 1:
                continue
            size = length(tag) if length(tag) < SPELLED else SPELLED
            if size > EDGE and (shape(tag) == LETTERS or role(tag) == 0):
                values[count] = mix(head(spelling, EDGE)) >> 31
                values[count + 1] = mix(spelling >> 6 * (size - EDGE)) >> 31
                count += 2
            else:
                values[count] = mix(spelling) >> 31
                count += 1
        starts[row + 1] = count


@step
def _finalise(value: int) -> int:
    """MurmurHash3's last step, which datasketch applies before it permutes."""
    value = (value ^ value >> 16) * 0x85EBCA6B & 0xFFFFFFFF
    value = (value ^ value >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
    return value ^ value >> 16


@kernel
def _minima(values: Array, starts: Array, affine: Array, lowest: Array, out: Array) -> None:
    for row in range(len(starts) - 1):
        for index in range(len(lowest)):
            lowest[index] = 0xFFFFFFFF
        for position in range(starts[row], starts[row + 1]):
            value = np.uint32(_finalise(signed(values[position])))
            for index in range(len(lowest)):
                permuted = np.uint32(affine[0, index] * value + affine[1, index])
                lowest[index] = permuted if permuted < lowest[index] else lowest[index]
        for index in range(len(lowest)):
            out[index, row] = lowest[index]


@kernel
def _sides(values: Array, starts: Array, affine: Array, sums: Array, out: Array) -> None:
    bits = len(sums) // len(out)
    for row in range(len(starts) - 1):
        for plane in range(len(sums)):
            sums[plane] = 0
        for position in range(starts[row], starts[row + 1]):
            value = np.uint32(_finalise(signed(values[position])))
            for plane in range(len(sums)):
                sums[plane] += np.int32(affine[0, plane] * value + affine[1, plane])
        for index in range(len(out)):
            code = 1
            for plane in range(index * bits, (index + 1) * bits):
                code = code << 1 | (sums[plane] > 0)
            out[index, row] = code if starts[row + 1] > starts[row] else 0xFFFFFFFF
