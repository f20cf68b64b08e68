import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { once } from '#lib/data.ts'
import type { ReadAt } from '#lib/pieces.ts'
import { readRange } from '../files/disk.ts'

/** It stays the same file, whatever happens to its name. */
export interface OpenFile {
  size: number
  read: ReadAt
  close: () => void
}

export function openFile(path: string): OpenFile {
  // For its plain words about a path that is missing, unreadable or a folder.
  readRange(path, 0, 1)
  return fromDescriptor(openSync(path, 'r'))
}

export function fromDescriptor(fd: number): OpenFile {
  const read: ReadAt = (offset, length) => {
    const bytes = Buffer.allocUnsafe(length)
    return bytes.subarray(0, readSync(fd, bytes, 0, length, offset))
  }
  // The number may be another file's by a second call.
  const close = once(() => {
    closeSync(fd)
    return true
  })
  return { size: fstatSync(fd).size, read, close }
}
