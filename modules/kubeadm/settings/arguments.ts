import { isDict, mapValues, parseJson, type Dict } from '#lib/data.ts'
import type { ExtraVolume } from '#protocol/control-plane.ts'
import { argType, defaulted, integer, mapping, toFlag } from '#protocol/spec.ts'

/** A flag's values; none to remove it. */
export type WantedFlags = Record<string, string[]>
export type WantedGates = Record<string, boolean | null>
export type WantedVolumes = Record<string, ExtraVolume | null>

/** Their values may hold commas, so a list repeats them. */
const REPEATED = ['service-account-issuer', 'service-account-key-file', 'oidc-required-claim', 'tls-sni-cert-key']
const PATH_TYPES = ['Directory', 'DirectoryOrCreate', 'File', 'FileOrCreate', 'Socket']
const VOLUME_KEYS = ['name', 'hostPath', 'mountPath', 'readOnly', 'pathType', 'state']

/** `-e x=a=1,b=2` gives texts, which are read as YAML would have read them. */
function toDict(value: unknown): Dict | undefined {
  const dict = mapping.schema.safeParse(value).data
  const isPairs = typeof value === 'string' && parseJson(value) === undefined
  const typed = (item: unknown) =>
    /^(?:null|true|false|0|-?[1-9]\d{0,14})$/.test(String(item)) ? parseJson(String(item)) : item
  return dict && isPairs ? mapValues(dict, typed) : dict
}

/** Undefined unless `convert` takes every entry. */
function entriesOf<T>(value: unknown, convert: (key: string, item: unknown) => [string, T] | undefined) {
  const entries = Object.entries(toDict(value) ?? { '': undefined }).map(([key, item]) => convert(key, item))
  return entries.every(Boolean) ? Object.fromEntries(entries as [string, T][]) : undefined
}

export const flagsType = argType<WantedFlags>('a mapping of flags to texts, numbers, lists or null', (value) =>
  entriesOf(value, (key, item) => {
    const [name, items] = [key.replace(/^--/, ''), item === null ? [] : [item].flat()]
    const isPlain = (each: unknown) => ['string', 'number', 'boolean'].includes(typeof each?.valueOf())
    if (!/^[a-z][a-z\d.-]*$/.test(name) || !items.every(isPlain)) return undefined
    const values = items.map(String)
    return [name, REPEATED.includes(name) || values.length === 0 ? values : [values.join()]]
  }),
)

export const gatesType = argType<WantedGates>('a mapping of feature gates to true, false or null', (value) =>
  entriesOf(value, (name, item) => {
    const isOn = item === null ? null : toFlag(item)
    return /^\w+$/.test(name) && isOn !== undefined ? [name, isOn] : undefined
  }),
)

export const volumesType = argType<WantedVolumes>(
  'a list of volumes, each with a name, and with an absolute hostPath or `state: absent`',
  (value) => {
    const given = typeof value === 'string' ? parseJson(value) : value
    const volumes = Array.isArray(given) ? given.map(toVolume) : [undefined]
    return volumes.every(Boolean) ? Object.fromEntries(volumes as [string, ExtraVolume | null][]) : undefined
  },
  () => `A volume has only these keys: ${VOLUME_KEYS.join(', ')}. pathType is one of ${PATH_TYPES.join(', ')}.`,
)

function toVolume(item: unknown): [string, ExtraVolume | null] | undefined {
  if (!isDict(item) || Object.keys(item).some((key) => !VOLUME_KEYS.includes(key))) return undefined
  const { name, hostPath, mountPath = hostPath, pathType, state = 'present' } = item as Record<string, string>
  if (!/^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/.test(name ?? '')) return undefined
  if (state === 'absent') return [name!, null]
  const readOnly = toFlag(item.readOnly ?? false)
  const arePaths = [hostPath, mountPath].every((path) => typeof path === 'string' && path.startsWith('/'))
  if (state !== 'present' || !arePaths || readOnly === undefined || (pathType && !PATH_TYPES.includes(pathType)))
    return undefined
  return [name!, { name: name!, hostPath: hostPath!, mountPath: mountPath!, readOnly: readOnly || undefined, pathType }]
}

export const settingsType = argType<Dict>('a mapping of settings', toDict)

export const feature_gates = defaulted(gatesType, {}, 'Feature gates to switch on or off.')
export const timeout = defaulted(integer, 120, 'Seconds in which it must work again.')
