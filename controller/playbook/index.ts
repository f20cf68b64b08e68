import { readdirSync } from 'node:fs'
import { basename, parse, resolve } from 'node:path'
import { parseJson } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { kindOf } from '../files/disk.ts'
import { bundledPlaybooks, findByFlatPath, isBundled } from './bundled.ts'
import { newPlayParts, Sources, type Context, type LoadOptions } from './context.ts'
import { Fields } from './fields.ts'
import { findModule } from './find-module.ts'
import { NO_KEYWORDS } from './keywords.ts'
import type { Playbook } from './model.ts'
import { loadPlay, loadPlays } from './plays.ts'
import { collectErrors, wholeOrThrown } from './problems.ts'
import { loadTaskFile } from './tasks.ts'

export { bundledPlaybooks } from './bundled.ts'
export { isSelected } from './tags.ts'

const COMMAND_LINE = { file: 'the command line' }

/** Loads and validates a playbook. A file wins over a bundled playbook of the same name. A folder means its main.yml. */
export function loadPlaybook(pathOrName: string, options: LoadOptions = {}): Playbook {
  const path = locate(pathOrName)
  const context = topContext(options, [])
  const plays = wholeOrThrown(collectErrors(() => loadPlays(path, { file: path }, context), isBundled(path)))
  const { dir, name } = parse(path)
  const goesByFolder = name === 'main' && plays.some(({ spec, place }) => spec && place.file === path)
  return { name: goesByFolder ? basename(dir) : name, path, plays, digest: context.sources.digest }
}

/** The one task of `nodemend exec`. `args` is `key=value` pairs, a command line, or a JSON object. */
export function adHocPlaybook(
  call: { pattern: string; module: string; args?: string; timeout?: number },
  options: LoadOptions = {},
): Playbook {
  const { pattern, module, args = '', timeout } = call
  const origin = { keyPlace: COMMAND_LINE, place: COMMAND_LINE }
  const context = topContext(options, [resolve('exec')])
  const { spec, fault } = findModule({ key: module, value: args, ...origin }, context)
  if (fault) throw fault
  const { name } = spec
  const play = {
    hosts: pattern,
    gather_facts: false,
    tasks: [{ name, [name]: jsonObject(args) ?? args, ...(timeout && { timeout }) }],
  }
  const fields = new Fields({ key: 'exec', value: play, ...origin })
  const plays = [wholeOrThrown(collectErrors(() => loadPlay(fields, context, {})))]
  return { name: 'exec', path: '', plays, digest: '' }
}

function topContext(options: LoadOptions, files: string[]): Context {
  const play = newPlayParts(process.cwd())
  const sources = new Sources(options)
  return { sources, play, keywords: NO_KEYWORDS, files, imports: [], inHandlers: false, loadTaskFile }
}

function locate(pathOrName: string): string {
  const kind = kindOf(pathOrName)
  if (kind === 'file') return resolve(pathOrName)
  const bundled = bundledPlaybooks()
  const match = bundled.find(({ name }) => name === pathOrName)
  const main = resolve(pathOrName, 'main.yml')
  const found = match?.path ?? findByFlatPath(pathOrName) ?? (kindOf(main) === 'file' ? main : undefined)
  if (found) return found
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
  // A shell group or a template also starts with a brace.
  return text.trimStart().startsWith('{') ? parseJson(text) : undefined
}
