import type { Dict } from '../../protocol/data.ts'
import type { Playbook } from '../playbook/model.ts'
import { mask } from '../secrets.ts'
import { toText } from '../template/index.ts'

/** What `exec` was asked to do, for the list of runs: "workers: uptime", "all: file path=/tmp/x state=absent". */
export function describeAdHoc({ plays: [play] }: Playbook): string | undefined {
  const task = play?.sections.flat()[0]
  if (task?.type !== 'task') return undefined
  const { name, freeForm } = task.spec
  const words = Object.entries(mask<Dict>(task.args)).map(
    ([key, value]) => (key === freeForm ? '' : `${key}=`) + toText(value),
  )
  return `${toText(play!.hosts)}: ${[...(name === 'command' ? [] : [name]), ...words].join(' ')}`
}
