// What kubelet's main configuration file still says if it is damaged.
import type { Dict } from '#lib/data.ts'
import { salvageYaml } from '../formats/yaml-salvage.ts'
import { parseObject } from './yaml-object.ts'

/** kubeadm writes all of these, in the order of the alphabet. */
const EARLY_KEYS = ['fileCheckFrequency', 'httpCheckFrequency']
const LAST_KEYS = ['syncFrequency', 'volumeStatsAggPeriod']

/** Also true of a text that does not parse. */
export function isIncomplete(text = ''): boolean {
  const config = parseObject<Dict>(text) ?? {}
  const hasLostEnd = EARLY_KEYS.every((key) => key in config) && !LAST_KEYS.some((key) => key in config)
  return !config.kind || !config.apiVersion || (hasLostEnd && (!config.staticPodPath || !text.endsWith('\n')))
}

export function salvageConfig(text = '') {
  const isCut = isIncomplete(salvageYaml(text).text)
  // The last line of a file that was cut may hold half a value.
  return { isCut, ...salvageYaml(isCut ? text.replace(/[^\n]*$/, '') : text) }
}
