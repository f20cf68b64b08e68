// Reads a task's definitions from wherever its arguments put them.
import { readSource } from '#controller/files/text.ts'
import { parseYamlSource } from '#controller/files/yaml.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { renderFile } from '#controller/template/index.ts'
import { isDict, orUndefined, type Dict } from '#lib/data.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { slurp } from '#modules/builtin/files/slurp/spec.ts'
import { uri } from '#modules/builtin/files/uri/spec.ts'
import { parseArgs, type ArgsOf } from '#protocol/spec.ts'
import type { Definition, k8s } from './spec.ts'

type Args = ArgsOf<typeof k8s>

export async function readDefinitions(args: Args, context: ActionContext): Promise<Definition[]> {
  return (await readDocuments(args, context)).flatMap(objectsIn).map((object) => complete(object, args))
}

async function readDocuments(
  { resource_definition: inline, src, template }: Args,
  context: ActionContext,
): Promise<unknown[]> {
  if ([inline, src, template].filter((source) => source !== undefined).length > 1)
    throw invalid('takes only one of `definition`, `src` and `template`', 'Use one task for each.')
  if (src) {
    const path = orUndefined(() => context.findFile('files', src))
    if (!path) return parseDocuments(await readOnHost(src, context), src)
    const { text, isFromVault } = readSource(path)
    return parseDocuments(text, path, isFromVault)
  }
  if (template) {
    const paths = template.map((name) => context.findFile('templates', name))
    return paths.flatMap((path) => parseDocuments(renderFile(path, context.scope), path))
  }
  return [inline ?? {}].flat().flatMap((item) => (typeof item === 'string' ? parseDocuments(item, 'definition') : item))
}

async function readOnHost(src: string, { call, check }: ActionContext): Promise<string> {
  const isUrl = /^https?:/.test(src)
  const { result, error } = isUrl
    ? await call(uri, parseArgs(uri, { url: src, return_content: true }), { unrecorded: true })
    : await call(slurp, { src }, { unrecorded: true })
  if (typeof result.content === 'string' && !result.failed)
    return isUrl ? result.content : Buffer.from(result.content, 'base64').toString()
  const message = `k8s cannot read \`src\` on the controller or on the host: ${error?.message ?? String(result.msg)}`
  // In a preview, a command that was not run may be what writes it.
  throw new NodemendError(check ? 'unknown-value' : (error?.code ?? 'task-failed'), message, {
    hint: 'Check the path.',
  })
}

/** Each document keeps its line numbers, for errors. */
function parseDocuments(text: string, file: string, isFromVault = false): unknown[] {
  let linesAbove = ''
  return text.split(/^(?=---(?:\s|$))/m).map((part) => {
    const document = parseYamlSource({ text: linesAbove + part, isFromVault }, file)
    linesAbove += part.replace(/[^\n]/g, '')
    return document
  })
}

function objectsIn(document: unknown): Dict[] {
  if (document === null) return []
  if (Array.isArray(document)) return document.flatMap(objectsIn)
  if (!isDict(document) || !isDict(document.metadata ?? {}))
    throw invalid('is given a definition that is not an object', 'Give mappings with `kind` and `metadata`.')
  const { apiVersion, kind, items } = document
  if (!String(kind).endsWith('List') || !Array.isArray(items)) return [document]
  const shared = kind === 'List' ? {} : { apiVersion, kind: String(kind).slice(0, -'List'.length) }
  return objectsIn(items).map((item) => ({ ...shared, ...item }))
}

function complete(object: Dict, args: Args): Definition {
  const { apiVersion = args.api_version, kind = args.kind } = object
  const { name = args.name, namespace = args.namespace, ...metadata } = (object.metadata ?? {}) as Dict
  if (!kind) throw invalid('needs `kind`', 'Add it to the task or to the definition.')
  const isSelecting = args.delete_all || args.label_selectors.length + args.field_selectors.length > 0
  if (!name && !(args.state === 'absent' && isSelecting && name === undefined)) {
    const hint =
      'Only `state: absent` does without one, given selectors or `delete_all`. generateName is not supported.'
    throw invalid(`needs the name of the ${String(kind)}`, hint)
  }
  if (args.state !== 'absent' && args.field_selectors.length > 0)
    throw invalid(
      'takes `field_selectors` only with `state: absent`',
      'Find the objects with k8s_info, and loop over them.',
    )
  const asText = (value: unknown) => (value === undefined || value === null ? undefined : String(value))
  const named = { ...metadata, name: asText(name), namespace: asText(namespace) }
  return { ...object, apiVersion: String(apiVersion), kind: String(kind), metadata: named }
}

function invalid(what: string, hint: string): NodemendError {
  return badArguments(`k8s ${what}`, hint)
}
