// Finds ansible.cfg, and reads its settings as text.
import { statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { invalidInventory, type Place } from '#lib/errors.ts'
import { expandHome, kindOf } from './disk.ts'
import { isIniComment, readSource } from './text.ts'

export interface Setting {
  name: string
  text: string
  /** Unset for an environment variable. */
  place?: Place
}

export interface ConfigFile {
  file?: string
  /** By `section.key`. */
  settings: Map<string, Setting>
  /** Why the ansible.cfg of the current directory was passed over. */
  warning?: string
}

/** The first ansible.cfg in Ansible's search order. */
export function readConfig(): ConfigFile {
  const { file, warning } = findConfig()
  return { file, warning, settings: file === undefined ? new Map() : parseConfig(file) }
}

/** `~` and environment variables. */
export function expandPath(path: string): string {
  const variable = (whole: string, bare?: string, braced?: string) => process.env[bare ?? braced!] ?? whole
  return expandHome(path.replace(/\$(?:(\w+)|\{(\w+)\})/g, variable))
}

function findConfig(): { file?: string; warning?: string } {
  const named = expandPath(process.env.ANSIBLE_CONFIG ?? '')
  const chosen = named && kindOf(named) === 'directory' ? join(named, 'ansible.cfg') : named
  if (chosen && kindOf(chosen)) return { file: resolve(chosen) }
  const local = resolve('ansible.cfg')
  // Anyone could have put a file there that names a program to run.
  const isExposed = (statSync('.').mode & 0o002) !== 0
  const file = [...(isExposed ? [] : [local]), expandPath('~/.ansible.cfg'), '/etc/ansible/ansible.cfg'].find(kindOf)
  if (!isExposed || !kindOf(local)) return { file }
  return { file, warning: `${local} is ignored, since anyone may write to its directory. Run: chmod o-w .` }
}

/** As Python's configparser: `=` or `:`, `;` before a trailing comment, and deeper lines continue a value. */
function parseConfig(file: string): Map<string, Setting> {
  const settings = new Map<string, Setting>()
  let section: string | undefined
  let open: { setting: Setting; indent: number } | undefined
  const lines = readSource(file, isIniComment).text.split(/\r\n?|\n/)
  for (const [index, raw] of lines.entries()) {
    const line = raw.replace(/\s;.*/, '').trim()
    if (line === '' || isIniComment(line)) continue
    const place = { file, line: index + 1 }
    const indent = raw.search(/\S/)
    const header = /^\[([^\]]+)\]/.exec(line)?.[1]
    const [, key, text = ''] = /^([^=:]+)[=:](.*)/.exec(line) ?? []
    if (open && indent > open.indent) open.setting.text += `\n${line}`
    else if (header !== undefined) [section, open] = [header, undefined]
    else if (section === undefined || key === undefined) {
      throw invalidInventory('This line is not a setting in a section.', 'Write `key = value` below [defaults].', place)
    } else {
      const name = key.trim().toLowerCase()
      if (settings.has(`${section}.${name}`))
        throw invalidInventory(`${name} is set twice.`, 'Keep one of them.', place)
      open = { setting: { name, text: text.trim(), place }, indent }
      settings.set(`${section}.${name}`, open.setting)
    }
  }
  return settings
}
