import { isDict, type Dict } from '#lib/data.ts'
import type { Threshold } from '#protocol/shortage.ts'
import type { HasFiles } from '../api/host.ts'
import { parseQuantity } from '../formats/quantity.ts'
import { readKubelet } from './kubelet.ts'
import { parseObject } from './yaml-object.ts'

const DEFAULTS = {
  'memory.available': '100Mi',
  'nodefs.available': '10%',
  'nodefs.inodesFree': '5%',
  'imagefs.available': '15%',
  'imagefs.inodesFree': '5%',
}

/** Gives the highest of kubelet's thresholds for some signals. A soft one taints the node as soon as a hard one does. */
export function readThresholds(host: HasFiles): (signals: string[], total: number) => Threshold | undefined {
  const all = readSettings(host)
  return (signals, total) => highest(all, signals, total)
}

function highest(all: [string, Dict][], signals: string[], total: number): Threshold | undefined {
  const thresholds = all.flatMap(([source, settings]) =>
    signals.flatMap((signal) => {
      const value = String(settings[signal] as string | undefined)
      // kubelet takes both 0% and 100% to mean that there is none.
      const amount = value.endsWith('%') ? ((parseFloat(value) % 100) * total) / 100 : parseQuantity(value)
      return amount ? { amount: Math.round(amount), setting: `${signal}<${value}, ${source}` } : []
    }),
  )
  return thresholds.sort((a, b) => b.amount - a.amount)[0]
}

function readSettings(host: HasFiles): [source: string, settings: Dict][] {
  const { flags, configFiles, ...kubelet } = readKubelet(host)
  const config = kubelet.config as Dict
  const given = (flag: string, key: string): [string, Dict] =>
    flags[flag] === undefined
      ? [`from ${key}`, isDict(config[key]) ? config[key] : {}]
      : [`from --${flag}`, Object.fromEntries(flags[flag].split(',').map((each) => each.trim().split('<')))]
  const hard = given('eviction-hard', 'evictionHard')
  // Naming one signal in the main file drops the defaults of all the others. A drop-in is laid over them.
  const main = parseObject<Dict>(host.files.readText(configFiles[0]!))
  const hasDefaults =
    flags['eviction-hard'] === undefined &&
    !kubelet.isConfigLost &&
    (!main?.evictionHard || main.mergeDefaultEvictionSettings === true)
  const defaults = Object.entries(DEFAULTS).filter(([signal]) => hasDefaults && !(signal in hard[1]))
  return [hard, given('eviction-soft', 'evictionSoft'), ['its default', Object.fromEntries(defaults)]]
}
