// Reads ansible.cfg.
import { statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { invalidInventory, type Place } from '#lib/errors.ts'
import { toFlag } from '#protocol/argument-types.ts'
import { expandHome, kindOf } from '../files/disk.ts'
import { readSource } from '../files/text.ts'
import { isIniComment } from './ini-source.ts'

const DEFAULT_ROLES_PATH = ['~/.ansible/roles', '/usr/share/ansible/roles', '/etc/ansible/roles']

export interface AnsibleConfig {
  inventory?: string[]
  remoteUser?: string
  privateKeyFile?: string
  forks?: number
  rolesPath: string[]
  library?: string[]
  moduleUtils?: string[]
  collectionsPath?: string[]
  become?: boolean
  vaultPasswordFile?: string
  /** Why the ansible.cfg of the current directory was passed over. */
  warning?: string
}

interface Setting {
  name: string
  text: string
  /** Unset for an environment variable. */
  place?: Place
}

/** The first ansible.cfg in Ansible's search order, overridden by `ANSIBLE_*` variables. Paths come back absolute. */
export function loadAnsibleConfig(): AnsibleConfig {
  const { file, warning } = findConfig()
  const settings = file === undefined ? new Map<string, Setting>() : parseConfig(file)
  const read = <T>(key: string, convert: (setting: Setting) => T, section = 'defaults'): T | undefined => {
    const name = `ANSIBLE_${key.toUpperCase()}`
    const text = process.env[name]
    const setting = text ? { name, text } : settings.get(`${section}.${key}`)
    return setting?.text ? convert(setting) : undefined
  }
  read('hash_behaviour', refuseMerging)
  return {
    inventory: read('inventory', (setting) => toPaths(setting, ',')),
    remoteUser: read('remote_user', ({ text }) => unquote(text)),
    privateKeyFile: read('private_key_file', toPath),
    forks: read('forks', toCount),
    rolesPath: read('roles_path', toSearchPath) ?? DEFAULT_ROLES_PATH.map(expand),
    library: read('library', toSearchPath),
    moduleUtils: read('module_utils', toSearchPath),
    collectionsPath: read('collections_path', toSearchPath) ?? read('collections_paths', toSearchPath),
    become: read('become', toBoolean, 'privilege_escalation'),
    vaultPasswordFile: read('vault_password_file', toPath),
    warning,
  }
}

function findConfig(): { file?: string; warning?: string } {
  const named = expand(process.env.ANSIBLE_CONFIG ?? '')
  const chosen = named && kindOf(named) === 'directory' ? join(named, 'ansible.cfg') : named
  if (chosen && kindOf(chosen)) return { file: chosen }
  const local = resolve('ansible.cfg')
  // Anyone could have put a file there that names a program to run.
  const isExposed = (statSync('.').mode & 0o002) !== 0
  const file = [...(isExposed ? [] : [local]), expand('~/.ansible.cfg'), '/etc/ansible/ansible.cfg'].find(kindOf)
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

function toPaths(setting: Setting, separator: string): string[] {
  const parts = setting.text.split(separator).filter((text) => text.trim() !== '')
  return parts.map((text) => toPath({ ...setting, text }))
}

function toSearchPath(setting: Setting): string[] {
  return toPaths(setting, ':')
}

function toPath({ text, place }: Setting): string {
  return resolve(place ? dirname(place.file) : '.', expand(unquote(text.trim())))
}

function toCount({ name, text, place }: Setting): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text)
  throw invalidInventory(`${name} is not a whole number above 0.`, 'Write a number, and any comment after `;`.', place)
}

function toBoolean({ name, text, place }: Setting): boolean {
  const flag = toFlag(text)
  if (flag !== undefined) return flag
  throw invalidInventory(`${name} is neither true nor false.`, 'Write one of them, and any comment after `;`.', place)
}

/** Passing over this setting would give hosts other values than Ansible gives them. */
function refuseMerging({ name, text, place }: Setting): void {
  if (unquote(text) === 'replace') return
  throw invalidInventory(`${name} can only be \`replace\`.`, 'Merge mappings with the `combine` filter.', place)
}

function expand(path: string): string {
  const variable = (whole: string, bare?: string, braced?: string) => process.env[bare ?? braced!] ?? whole
  return expandHome(path.replace(/\$(?:(\w+)|\{(\w+)\})/g, variable))
}

function unquote(text: string): string {
  return text.replace(/^(["'])(.*)\1$/, '$2')
}
