// The flags, feature gates and values that the installed kubelet rejects.
import { flagList } from '../../formats/flags.ts'
import { removeAt } from '../../formats/yaml-edit.ts'
import { kubeletCommand } from '../kubelet-command.ts'
import { criSocket, DOCKERSHIM } from '../kubelet.ts'
import type { Fault } from './examine.ts'
import { placeOfFlag, removeFlag, removeFlagItems } from './kubelet-flags.ts'
import { fileWithKey, type KubeletView } from './kubelet-view.ts'

const OF_DOCKERSHIM = ['--network-plugin', '--container-runtime']

export async function rejectedFlag(view: KubeletView): Promise<Fault | undefined> {
  const { files } = view
  const verdict = await view.verdict(files)
  if (verdict?.stage === 'gates') return rejectedGate(view, verdict.error)
  if (verdict?.stage !== 'flags') return undefined
  const { error } = verdict
  const about = (word: string, message: string, cure?: Fault['cure']): Fault => ({
    kind: 'kubelet-flag',
    subject: word,
    message,
    evidence: [`it is set in ${placeOfFlag(files, word)}`, `kubelet says: ${error}`],
    advice: 'Correct it there, and restart kubelet.',
    cure,
  })
  const labels = /specified with --node-labels: \[(.*?)\]/.exec(error)?.[1]!.split(' ')
  if (labels) {
    return about('--node-labels', 'kubelet may not give its Node one of the labels in --node-labels', () => ({
      why: `remove ${labels.join(', ')}`,
      files: removeFlagItems(files, 'node-labels', labels),
      warnings: [`Set ${labels.join(', ')} with \`kubectl label node\` instead.`],
    }))
  }
  const unknown = /unknown flag: (--[^\s=]+)/.exec(error)?.[1]
  const invalid = /" for "(?:-\w, )?(--[\w-]+)" flag/.exec(error)?.[1]
  const word = unknown ?? invalid
  if (!word) {
    const stray = /(?:command="?|command:? "?|syntax: | in )([^\s"]+)/.exec(error)?.[1] ?? 'a word'
    return about(stray, "kubelet's command line has a word that is no flag")
  }
  if (unknown && OF_DOCKERSHIM.includes(word) && criSocket(view) === DOCKERSHIM) {
    const advice =
      'This kubelet cannot drive Docker itself. Install cri-dockerd, or move to containerd, or go back to kubelet 1.23.'
    return { ...about(word, `This kubelet has no flag ${word}`), advice, hidesRest: true }
  }
  // Without the flag its default would count, which may be the opposite of what was meant.
  if (!unknown) return about(word, `kubelet cannot read the value of ${word}`)
  return about(word, `This kubelet has no flag ${word}`, () => ({
    why: `remove ${word}`,
    files: removeFlag(files, word),
  }))
}

function rejectedGate({ files }: KubeletView, error: string): Fault {
  const [, gate = ''] = /feature gate:? "?(\w+)/.exec(error) ?? []
  const gates = flagList(kubeletCommand(files)).flatMap(([name, value]) =>
    name === 'feature-gates' ? value.split(',') : [],
  )
  const isFlag = gates.some((item) => item.split('=')[0]!.trim() === gate)
  const inFile = isFlag ? undefined : fileWithKey(files, ['featureGates', gate])
  return {
    kind: 'kubelet-feature-gate',
    subject: gate,
    message: error.startsWith('unrecognized')
      ? `This kubelet has no feature gate ${gate}`
      : `This kubelet does not let the feature gate ${gate} be set so`,
    evidence: [`it is set in ${inFile?.place ?? placeOfFlag(files, '--feature-gates')}`, `kubelet says: ${error}`],
    advice: 'Remove it there, and restart kubelet.',
    cure: () => ({
      why: `remove the feature gate ${gate}`,
      files: inFile
        ? { [inFile.file]: withoutGate(inFile.text, gate) }
        : removeFlagItems(files, 'feature-gates', [gate]),
      warnings: inFile && [
        `If the ConfigMap kubelet-config has ${gate} too, remove it there, or the next upgrade brings it back.`,
      ],
    }),
  }
}

function withoutGate(text: string, gate: string): string {
  const edited = removeAt(text, ['featureGates', gate])
  return /^featureGates: *\{ *\}/m.test(edited) ? removeAt(edited, ['featureGates']) : edited
}

/** Only a person knows which value was meant. */
export async function invalidSetting({ files, verdict }: KubeletView): Promise<Fault | undefined> {
  const found = await verdict(files)
  if (found?.stage !== 'settings') return undefined
  const objections = found.error.split(/(?:, )?invalid configuration: /).filter(Boolean)
  const flags = kubeletCommand(files).map((word) => word.split('=')[0])
  const places = objections.flatMap((objection) => {
    const flag = /--[\w-]+/.exec(objection)?.[0]
    return flags.includes(flag)
      ? placeOfFlag(files, flag!)
      : (fileWithKey(files, [/^\w*/.exec(objection)![0]])?.place ?? [])
  })
  return {
    kind: 'kubelet-settings',
    subject: 'values',
    message: 'kubelet refuses one of its settings',
    evidence: [
      ...objections.map((each) => `kubelet says: ${each}`),
      ...[...new Set(places)].map((place) => `see ${place}`),
    ],
    advice: 'Correct the value, and restart kubelet.',
  }
}
