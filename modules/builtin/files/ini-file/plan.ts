import type { Planner } from '#agent/api/plan.ts'
import { removeIniOption, setIniOption } from '#agent/formats/ini.ts'
import { badArguments, refuseBoth } from '#lib/errors.ts'
import { withPathFacts } from '../describe.ts'
import { openForEdit, saveEdit } from '../edit-file.ts'
import type * as specs from './spec.ts'

export const iniFile: Planner<typeof specs.iniFile> = async (args, host) => {
  refuseBoth(args, 'value', 'values')
  const values = args.value === undefined ? (args.values ?? []) : [args.value]
  if (args.state === 'present' && values.length === 0 && !args.allow_no_value) {
    throw badArguments('ini_file needs `value` or `values`.', 'Add one, or set `allow_no_value: true`.')
  }
  const file = openForEdit(host, args.path, { mayBeMissing: args.create })
  const { path } = file
  if (file.text === undefined && args.state === 'absent') return { result: { path, msg: 'OK' } }

  const edit = args.state === 'present' ? setIniOption : removeIniOption
  const edited = edit(file.text ?? '', { ...args, values })
  const { changes, backupFile } = await saveEdit(host, file, edited, args)
  const msg = edited.text === file.text ? 'OK' : edited.action
  return { changes, result: withPathFacts(host, path, { path, msg, backup_file: backupFile }) }
}
