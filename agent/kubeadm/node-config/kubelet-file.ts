// A configuration file that kubelet cannot load, or that has lost its end.
import { isDict, orUndefined, type Dict } from '#lib/data.ts'
import { listSome } from '#lib/words.ts'
import { KUBEADMS_CONFIG } from '#protocol/config-faults.ts'
import { removeAt, scalarsOf, setKey, type YamlPath } from '../../formats/yaml-edit.ts'
import { yamlFault } from '../../formats/yaml-salvage.ts'
import { scalarsBelow } from '../../formats/yaml-tree.ts'
import type { YamlValue } from '../../formats/yaml-write.ts'
import { isIncomplete, salvageConfig } from '../kubelet-config-text.ts'
import { readKubelet } from '../kubelet.ts'
import { parseObject } from '../yaml-object.ts'
import type { Cure, Fault } from './examine.ts'
import { setFlag } from './kubelet-flags.ts'
import { kubeletTemplate } from './kubelet-template.ts'
import { fileWithKey, type KubeletView } from './kubelet-view.ts'

const kind = 'kubelet-config'
/** How kubelet names the types up to 1.22. */
const OLD_TYPES = [
  ['readUint', 'int'],
  ['ReadString', 'string'],
  ['ReadBool', 'bool'],
] as const
const BY_HAND =
  'Correct it, or restore it from the ConfigMap kubelet-config or a peer, and restart kubelet. Do not reset the node.'

export async function brokenConfig(view: KubeletView): Promise<Fault | undefined> {
  const { files } = view
  const { flags, configFiles } = readKubelet(view)
  if (!flags.config) return undefined
  const verdict = await view.verdict(files)
  // kubelet has the last word on what parses.
  const isLoaded = verdict?.stage === 'none' || verdict?.stage === 'settings'
  for (const path of configFiles) {
    const [text, isMain] = [files.readText(path), path === flags.config]
    const syntax = text === undefined ? ' is missing' : isLoaded ? undefined : yamlFault(text)
    const fault =
      syntax ?? (isMain && parseObject(text) && isIncomplete(text) ? ' is cut short, or has lost lines' : undefined)
    if (!fault) continue
    const state = text === undefined ? 'is missing' : syntax?.includes(':') ? 'does not parse' : 'is incomplete'
    return {
      kind,
      subject: path,
      message: `kubelet's configuration ${state}`,
      evidence: [path + fault],
      advice: isMain ? BY_HAND : 'Correct it, or move it out of that folder, and restart kubelet.',
      wants: isMain ? path : undefined,
      cure: () =>
        isMain
          ? (rebuilt(view, path, text ?? '') ?? (text === undefined ? kubeadmsInstead(view) : undefined))
          : undefined,
    }
  }
  return verdict?.stage === 'file' ? rejectedValue(view, verdict.error) : undefined
}

/** Every line that still parses stays, since it may be a value of this node's own. */
function rebuilt(view: KubeletView, path: string, old: string): Cure | undefined {
  const { isCut, text, dropped, suspects } = salvageConfig(old)
  const kept = parseObject<Dict>(text)
  const template = kubeletTemplate(view, path)
  const warnings =
    dropped.length > 0 && kept
      ? [`These lines of ${path} could not be read, and are left out: ${listSome(dropped.map(String))}.`]
      : []
  if (!template) {
    const wasOnlyAddedTo = !isCut && old.startsWith(text) && dropped.length > 0
    return wasOnlyAddedTo ? { why: 'remove the lines at its end', files: { [path]: text }, warnings } : undefined
  }
  const wanted = Object.entries(template.config).filter(([key]) => isCut || suspects.includes(key))
  const own = `Settings that only this node had in the lost part of ${path}, such as reserved resources, must be set again.`
  return {
    why: `rebuild it from ${template.from}`,
    files: { [path]: kept ? filled(text, [], kept, Object.fromEntries(wanted)) : template.text },
    warnings: isCut && !view.copies.some(({ running }) => running) ? [...warnings, own] : warnings,
  }
}

/** For a --config that is misspelt. */
function kubeadmsInstead({ files }: KubeletView): Cure | undefined {
  if (isIncomplete(files.readText(KUBEADMS_CONFIG))) return undefined
  return { why: `use ${KUBEADMS_CONFIG}`, files: setFlag(files, 'config', KUBEADMS_CONFIG) }
}

function filled(text: string, above: YamlPath, own: Dict, wanted: Dict): string {
  return Object.entries(wanted).reduce((sofar, [key, value]) => {
    if (isDict(own[key]) && isDict(value)) return filled(sofar, [...above, key], own[key], value)
    return (own[key] ?? null) === null && value !== null ? setKey(sofar, [...above, key], value as YamlValue) : sofar
  }, text)
}

function rejectedValue(view: KubeletView, error: string): Fault {
  const main = readKubelet(view).configFiles[0]!
  const [, field, type = OLD_TYPES.find(([words]) => error.includes(words))?.[1]] =
    /Go struct field \w*\.(\S+) of type (\S+)/.exec(error) ?? []
  const path = field?.split('.') ?? pathInOldWords(error) ?? pathByValue(view, error)
  const found = path && fileWithKey(view.files, path)
  const retyped = found && orUndefined(() => withRightType(found, path, type ?? ''))
  const reason = error
    .replace(/^failed to decode: (?:json: )?/, '')
    .replace(/ in scheme .*| in '.*|, error found in .*/, '')
  return {
    kind,
    subject: path?.join('.') ?? main,
    message: found
      ? "kubelet's configuration has a value that it cannot read"
      : "kubelet's configuration does not parse",
    evidence: [found ? `${found.place}: ${path.join('.')}` : main, `kubelet says: ${reason}`],
    advice: 'Correct it, and restart kubelet.',
    wants: found && !retyped ? main : undefined,
    cure() {
      if (!found) return undefined
      if (retyped) return { why: `give ${path.join('.')} its type`, files: { [found.file]: retyped } }
      const template = kubeletTemplate(view, main)
      if (!template) return undefined
      const value = path.reduce<unknown>((above, key) => (isDict(above) ? above[key] : undefined), template.config)
      // Only a person can tell which of a map's entries to give up.
      if (value === undefined && found.node.kind !== 'scalar') return undefined
      const text = value === undefined ? removeAt(found.text, path) : setKey(found.text, path, value as YamlValue)
      return { why: `set ${path.join('.')} as ${template.from} has it`, files: { [found.file]: text } }
    },
  }
}

/** Up to 1.22, kubelet names each of the structs and fields on the way, in Go's spelling. */
function pathInOldWords(error: string): YamlPath | undefined {
  const fields = [...error.matchAll(/v1beta1\.\w+\.(\w+): /g)].map((match) => match[1]!)
  const inYaml = (field: string) => field.replace(/^[A-Z]+?(?=[A-Z][a-z]|[a-z\d]|$)/, (head) => head.toLowerCase())
  return fields.length > 0 ? fields.map(inYaml) : undefined
}

/** For a duration, a kind or a version, kubelet names only the value. */
function pathByValue({ files }: KubeletView, error: string): YamlPath | undefined {
  const values = [...error.matchAll(/(?:duration|kind|version) "([^"]*)"/g)].map((match) => match[1])
  const suspect = values.find((value) => value !== 'KubeletConfiguration')
  const scalars = readKubelet({ files }).configFiles.flatMap(
    (path) => orUndefined(() => scalarsOf(files.readText(path) ?? '')) ?? [],
  )
  return scalars.findLast(({ value }) => value === suspect)?.path
}

/** Where it is plain what was meant: a number in quotes, one item for a list, or a number in a map of texts. */
function withRightType({ text, node }: NonNullable<ReturnType<typeof fileWithKey>>, path: YamlPath, type: string) {
  if (node.kind === 'scalar') {
    if (/^u?int/.test(type) && /^\d+$/.test(node.value)) return setKey(text, path, Number(node.value))
    if (type === 'bool' && /^(?:true|false)$/.test(node.value)) return setKey(text, path, node.value === 'true')
    return type === '[]string' && /^[\w.:/*-]+$/.test(node.value) ? setKey(text, path, [node.value]) : undefined
  }
  const isBare = ({ start }: { start: number }) => !/["']/.test(text[start]!)
  const fits = (each: { start: number; value: string }) =>
    type === 'string'
      ? isBare(each) && /^[\d.]+$/.test(each.value) && each.value.split('.').length < 3
      : type === 'bool' && !isBare(each) && /^(?:true|false)$/.test(each.value)
  const inner = node.kind === 'map' ? scalarsBelow(node).find((each) => fits(each.node))?.node : undefined
  return (
    inner && text.slice(0, inner.start) + (type === 'string' ? `"${inner.value}"` : inner.value) + text.slice(inner.end)
  )
}
