// Makes of a module what a host needs to run it.
import { gzipSync } from 'node:zlib'
import { sha256 } from '#lib/data.ts'
import { failure } from '#lib/errors.ts'
import type { Body } from '#protocol/messages.ts'
import type { ModuleStyle } from '#protocol/python-module.ts'
import { MIB, readUpTo } from '../files/disk.ts'
import { findAnsibleCore } from './ansible-core.ts'
import type { PythonModule } from './find.ts'
import { codeOf } from './imports.ts'
import { PythonTree } from './module-utils.ts'

const LARGEST_MODULE = 64 * MIB
const COMMON_MARK = '#<<INCLUDE_ANSIBLE_MODULE_COMMON>>'
const IMPORTS_UTILS = /(?:from|import) +(?:ansible\.|ansible_collections\.\w+\.\w+\.plugins\.|\.{2,} *)module_utils\b/

export interface Packed {
  style: ModuleStyle
  parts: (Body & { bytes: Buffer })[]
  /** The words of a script's `#!` line. */
  shebang: string[]
  /** Only AnsibleModule can be trusted to stop a module that turns out to have none. */
  mayHaveCheckMode: boolean
  ansibleVersion?: string
}

const packs = new Map<string, Packed>()

export function packModule(module: PythonModule): Packed {
  const key = JSON.stringify(module)
  return packs.get(key) ?? packs.set(key, pack(module)).get(key)!
}

function pack(module: PythonModule): Packed {
  const bytes = readUpTo(module.path, LARGEST_MODULE)
  const source = bytes.toString('latin1').replace(COMMON_MARK, 'from ansible.module_utils.basic import *')
  const style = styleOf(source)
  if (style === 'python') return packPython(module, source)
  const shebang = /^(?:\xef\xbb\xbf)?#!(.*)/.exec(source)?.[1]!.match(/\S+/g) ?? []
  if (style !== 'binary' && shebang.length === 0)
    throw failure(`${module.path} does not name its interpreter`, 'Begin it with a line such as `#!/bin/sh`.')
  return { style, parts: [partOf(bytes)], shebang, mayHaveCheckMode: false }
}

function styleOf(source: string): ModuleStyle {
  if (source.slice(0, 1024).includes('\0')) return 'binary'
  if (IMPORTS_UTILS.test(source)) return 'python'
  if (source.includes('<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>')) return 'inline'
  return source.includes('WANT_JSON') ? 'json-file' : 'pairs-file'
}

/** What AnsibleModule itself needs is a part of its own, which a host gets once for all modules. */
function packPython({ importName, search }: PythonModule, source: string): Packed {
  const core = findAnsibleCore()
  const tree = new PythonTree(core, search)
  const sharedCount = tree.files.size
  tree.add(importName, { source, isPackage: false })
  const files = [...tree.files].map(([name, { source, isPackage }]): [string, string] => [
    `${name.replaceAll('.', '/')}${isPackage ? '/__init__' : ''}.py`,
    source,
  ])
  const [shared, own] = [files.slice(0, sharedCount), files.slice(sharedCount)]
  return {
    style: 'python',
    parts: [shared, own].map((some) => partOf(gzipSync(JSON.stringify(Object.fromEntries(some))))),
    shebang: [],
    mayHaveCheckMode: own.some(([, text]) => /\bsupports_check_mode\b(?!\s*=\s*False)/.test(codeOf(text))),
    ansibleVersion: core?.version,
  }
}

function partOf(bytes: Buffer): Packed['parts'][number] {
  return { sha256: sha256(bytes), size: bytes.length, bytes }
}
