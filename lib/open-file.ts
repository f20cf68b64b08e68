import { closeSync, fstatSync, readSync } from 'node:fs'
import { once } from './data.ts'
import type { ReadAt } from './pieces.ts'

/** It stays the same file, whatever happens to its name. */
export interface OpenFile {
  size: number
  read: ReadAt
  close: () => void
}

export function fromDescriptor(fd: number): OpenFile {
  const read: ReadAt = (offset, length, scratch) => {
    const bytes = scratch && scratch.length >= length ? scratch : Buffer.allocUnsafe(length)
    return bytes.subarray(0, readSync(fd, bytes, 0, length, offset))
  }
  // The number may be another file's by a second call.
  const close = once(() => {
    closeSync(fd)
    return true
  })
  return { size: fstatSync(fd).size, read, close }
}
