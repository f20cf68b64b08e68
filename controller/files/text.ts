import { MIB, readUpTo } from './disk.ts'
import { decodeText } from './encoding.ts'
import { isVault, openVault } from './vault.ts'

const LARGEST_TEXT = 16 * MIB
export const LARGEST_FILE = 1024 * MIB

export interface Source {
  text: string
  /** Whoever parses such a text must treat the values in it as secrets. */
  isFromVault: boolean
}

export function readTextFile(path: string): string {
  return readSource(path).text
}

/** The file untouched, unless it is a vault. */
export function readBytes(path: string): Buffer {
  const bytes = readUpTo(path, LARGEST_FILE)
  return isVault(bytes.toString('latin1', 0, 64)) ? openVault(bytes.toString('latin1'), { file: path }) : bytes
}

/** For formats that have comments, `isComment` spares those from having to be UTF-8. */
export function readSource(path: string, isComment?: (line: string) => boolean): Source {
  const bytes = readUpTo(path, LARGEST_TEXT)
  const text = decodeText(bytes, path, isComment)
  if (!isVault(text)) return { text, isFromVault: false }
  return { text: decodeText(openVault(text, { file: path }), path, isComment), isFromVault: true }
}

export function isIniComment(line: string): boolean {
  return /^\s*[#;]/.test(line)
}
