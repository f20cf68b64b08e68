import { refuse } from '#lib/errors.ts'
import type { Files } from '../../api/host.ts'
import { placeOf } from '../../formats/splice.ts'
import { setKey, type YamlPath } from '../../formats/yaml-edit.ts'
import { nodeAt, parseYamlTrees } from '../../formats/yaml-tree.ts'
import { orUndefined } from '#lib/data.ts'
import { readKubelet } from '../kubelet.ts'
import type { LastRun } from '../run-end.ts'
import type { View } from './examine.ts'
import { placeOfFlag, setFlag } from './kubelet-flags.ts'
import type { Verdict } from './kubelet-verdict.ts'

export interface KubeletView extends View {
  /** The command line of the process, if there is one that has stayed up. */
  running?: string[]
  needsResolvers: boolean
  /** How it last ended, if it is down or keeps restarting. */
  lastRun: () => Promise<LastRun | undefined>
  /** Of the files as the view has them. */
  verdict: (files: Files) => Promise<Verdict | undefined>
}

/** The last of kubelet's files that has the key, which is the one that counts. */
export function fileWithKey(files: Files, path: YamlPath) {
  for (const file of readKubelet({ files }).configFiles.toReversed()) {
    const text = files.readText(file) ?? ''
    const node = orUndefined(() => nodeAt(parseYamlTrees(text)[0], path))
    if (node) return { file, text, node, place: `${file}, ${placeOf(text, node.start)}` }
  }
}

/** A setting that is both a flag and a key of the file. The flag wins. */
export function settingOf(files: Files, flag: string, key: string) {
  const { flags, config, configFiles } = readKubelet({ files })
  const value = flags[flag] ?? (config as Record<string, unknown>)[key]
  return {
    value: typeof value === 'string' ? value : undefined,
    source: () =>
      flag in flags
        ? placeOfFlag(files, `--${flag}`)
        : (fileWithKey(files, [key])?.place ?? `${configFiles[0]} sets no ${key}`),
    set(wanted: string): Record<string, string> {
      if (flag in flags) return setFlag(files, flag, wanted)
      const file = fileWithKey(files, [key])?.file ?? configFiles[0]!
      const text = files.readText(file) ?? refuse(`kubelet has no ${file}`, `Give it --${flag}=${wanted}.`)
      return { [file]: setKey(text, [key], wanted) }
    },
  }
}
