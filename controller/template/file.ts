import { statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { NodemendError } from '../../protocol/errors.ts'
import { readTextFile } from '../files/text.ts'
import { compileTemplate } from './compile.ts'
import { evaluateNode } from './evaluate.ts'
import { capture, execute, type Output } from './execute.ts'
import { Frame } from './frame.ts'
import { renderHandlebars } from './handlebars.ts'
import { finish } from './lazy.ts'
import { applyHeader } from './lexer.ts'
import { descend, failed } from './limits.ts'
import { guarded, keepFinalNewlines, toPublicError } from './render.ts'
import { Scope } from './scope.ts'
import { candidatesFor, isFile } from './search-path.ts'
import type { Tag } from './syntax.ts'
import { toText } from './text.ts'
import { TemplateObject, Undefined, asString, isList } from './values.ts'

export interface FileOptions {
  trimBlocks?: boolean
  lstripBlocks?: boolean
}

const sources = new Map<string, { version: string; text: string }>()

/** The text that the `template` module makes of a file. */
export function renderFile(path: string, scope: Scope, options: FileOptions = {}): string {
  return guarded(() => toText(runFile(path, scope, options) ?? ''))
}

/** Like any template, a file that is a single expression gives that expression's value. */
export function runFile(path: string, outer: Scope, options: FileOptions): unknown {
  const source = readTemplate(path)
  const scope = outer.inFolder(dirname(resolve(path))).with({
    templated: false,
    values: {
      template_path: path,
      template_fullpath: resolve(path),
      ansible_managed: outer.has('ansible_managed') ? undefined : 'Ansible managed',
    },
  })
  return descend(path, () =>
    reading(path, () => {
      if (path.endsWith('.hbs')) return renderHandlebars(source, scope)
      const { trimBlocks = true, lstripBlocks = false } = options
      const syntax = applyHeader(source, { trimBlocks, lstripBlocks, rawStrings: false })
      const { root, mutates } = compileTemplate(source, syntax)
      const result = finish(capture((output) => execute(root, new Frame({ scope, syntax, mutates }, path), output)))
      return typeof result === 'string' ? keepFinalNewlines(source, result) : result
    }),
  )
}

export function runInclude(tag: Tag & { kind: 'include' }, frame: Frame, output: Output): void {
  const path = locate(evaluateNode(tag.file, frame), frame, tag.optional)
  if (path !== undefined) runNested(path, frame, tag.withContext, output)
}

export function runImport(tag: Tag & { kind: 'import' }, frame: Frame): void {
  const path = locate(evaluateNode(tag.file, frame), frame, false)!
  const exports = runNested(path, frame, tag.withContext, [])
  if (typeof tag.into === 'string')
    return frame.set(tag.into, new TemplateObject('module', { attribute: (name) => exports.own(name) }))
  for (const [name, alias] of tag.into) {
    const value = exports.own(name)
    frame.set(alias, value === undefined ? new Undefined(`${path} does not define \`${name}\`.`) : value)
  }
}

/** Gives an error the innermost place in a file that it passed through. */
export function inFile(thrown: unknown, file: string, line?: number): unknown {
  const error = thrown instanceof Undefined ? thrown : toPublicError(thrown)
  if ((error instanceof NodemendError || error instanceof Undefined) && !error.place?.file) {
    error.place = { file, line: line ?? error.place?.line }
  }
  return error
}

function runNested(path: string, outer: Frame, withContext: boolean, output: Output): Frame {
  const { syntax, scope } = outer.run
  const frame = withContext
    ? new Frame(outer.run, path, outer)
    : new Frame({ scope: new Scope([], scope), syntax, mutates: true }, path)
  const { root } = reading(path, () => compileTemplate(readTemplate(path), syntax))
  descend(path, () => execute(root, frame, output))
  return frame
}

function locate(names: unknown, frame: Frame, optional: boolean): string | undefined {
  const { searchPath } = frame.run.scope
  const candidates = (isList(names) ? names : [names]).flatMap((name) =>
    candidatesFor(asString(name), 'templates', searchPath),
  )
  const path = candidates.find(isFile)
  if (path === undefined && !optional)
    throw failed(`The template \`${toText(names)}\` was not found.`, `Looked for: ${candidates.join(', ')}.`)
  return path
}

function reading<T>(path: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw inFile(error, path)
  }
}

/** Thousands of hosts render the same file, which may be a vault that is slow to open. */
function readTemplate(path: string): string {
  if (!isFile(path)) return readTextFile(path)
  const { ino, size, ctimeNs } = statSync(path, { bigint: true })
  const version = `${ino} ${size} ${ctimeNs}`
  if (sources.get(path)?.version !== version) sources.set(path, { version, text: readTextFile(path) })
  return sources.get(path)!.text
}
