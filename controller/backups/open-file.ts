import { openSync } from 'node:fs'
import { fromDescriptor, type OpenFile } from '#lib/open-file.ts'
import { readRange } from '../files/disk.ts'

export function openFile(path: string): OpenFile {
  // For its plain words about a path that is missing, unreadable or a folder.
  readRange(path, 0, 1)
  return fromDescriptor(openSync(path, 'r'))
}
