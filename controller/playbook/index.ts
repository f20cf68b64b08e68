import { readdirSync } from 'node:fs'
import { parse, resolve } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import { kindOf } from '../files/disk.ts'
import { bundledPlaybooks } from './bundled.ts'
import { newPlayParts, Sources, type Context, type LoadOptions } from './context.ts'
import { NO_KEYWORDS } from './keywords.ts'
import type { Playbook } from './model.ts'
import { loadPlay, loadPlays } from './plays.ts'
import { Fields } from './fields.ts'
import { specNamed } from './call.ts'

export { bundledPlaybooks } from './bundled.ts'
export { isSelected } from './tags.ts'

const COMMAND_LINE = { file: 'the command line' }

/** Loads and validates a playbook. A file wins over a bundled playbook of the same name. */
export function loadPlaybook(pathOrName: string, options: LoadOptions = {}): Playbook {
  const path = locate(pathOrName)
  const context = topContext(options, [])
  const plays = loadPlays(path, { file: path }, context)
  return { name: parse(path).name, path, plays, digest: context.sources.digest }
}

/** The one task of `nodemend exec`. `args` is `key=value` pairs, a command line, or a JSON object. */
export function adHocPlaybook(
  call: { pattern: string; module: string; args?: string; timeout?: number },
  options: LoadOptions = {},
): Playbook {
  const { pattern, module, args = '', timeout } = call
  const origin = { keyPlace: COMMAND_LINE, place: COMMAND_LINE }
  const { name } = specNamed({ key: module, value: args, ...origin })
  const play = {
    hosts: pattern,
    gather_facts: false,
    tasks: [{ name, [name]: jsonObject(args) ?? args, ...(timeout && { timeout }) }],
  }
  const fields = new Fields({ key: 'exec', value: play, ...origin })
  const plays = [loadPlay(fields, topContext(options, [resolve('exec')]), {})]
  return { name: 'exec', path: '', plays, digest: '' }
}

function topContext(options: LoadOptions, files: string[]): Context {
  const play = newPlayParts(process.cwd())
  return { sources: new Sources(options), play, keywords: NO_KEYWORDS, files, imports: [], inHandlers: false }
}

function locate(pathOrName: string): string {
  const kind = kindOf(pathOrName)
  if (kind === 'file') return resolve(pathOrName)
  const bundled = bundledPlaybooks()
  const match = bundled.find(({ name }) => name === pathOrName)
  if (match) return match.path
  const { dir, base } = parse(pathOrName)
  const files =
    kindOf(dir || '.') === 'directory' ? readdirSync(dir || '.').filter((file) => /\.ya?ml$/.test(file)) : []
  const guess = didYouMean(base, dir ? files : [...bundled.map(({ name }) => name), ...files])
  const message = kind ? `${pathOrName} is a folder, not a playbook` : `There is no playbook \`${pathOrName}\``
  throw new NodemendError('unreadable-file', message, {
    hint: `${guess ?? 'Check the path.'} \`nodemend playbooks\` lists the bundled ones.`,
  })
}

function jsonObject(text: string): unknown {
  try {
    return text.trimStart().startsWith('{') ? JSON.parse(text) : undefined
  } catch {
    // A shell group or a template also starts with a brace.
    return undefined
  }
}
