import type { Change, Host } from '#agent/api/plan.ts'
import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { isFlag, isNumber, isText, optional, shape } from '#lib/shape.ts'
import type { RecoveryNote } from './model.ts'

const NOTE = defineNote<RecoveryNote>(
  'etcd-recovery.json',
  1,
  shape({
    rebuild: optional(shape({ hasFiles: isFlag, moved: isFlag })),
    forced: optional(isFlag),
    revision: optional(isNumber),
    replaced: optional(isText),
  }),
)

export function readNote(host: Host): RecoveryNote {
  return NOTE.read(host) ?? {}
}

export function updateNote(host: Host, changed: RecoveryNote): Change[] {
  const old = readNote(host)
  const note = { ...old, ...changed }
  return JSON.stringify(note) === JSON.stringify(old) ? [] : NOTE.write(host, note)
}
