// `nodemend schedule backup-etcd`, which runs that playbook where any other would only be checked.
import { sha256 } from '#lib/data.ts'
import { badUsage } from '#lib/errors.ts'
import { checkRecipients } from '../backups/recipients.ts'
import { checkedName } from '../drift/store.ts'
import { loadInventoryFor } from '../inventory/index.ts'
import type { UserIO } from '../model/options.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { validate } from '../run/playbook.ts'
import { parseInterval } from '../schedule/interval.ts'
import { jobOf, type Job } from '../schedule/job.ts'
import { BACKUP_PLAYBOOK } from '../store/history.ts'
import { driftOptions, type DriftFlags } from './drift-flags.ts'
import { hostOptions, reportOption } from './flags.ts'
import { noInventory, readSettings } from './settings.ts'

export async function backupJob(names: string[], flags: DriftFlags & { every?: string }, io: UserIO): Promise<Job> {
  if (names.length > 1)
    throw badUsage(`${BACKUP_PLAYBOOK} is run, and other playbooks are checked.`, 'Give it a schedule of its own.')
  const options = optionsOfRun(flags)
  const minutes = parseInterval(flags.every ?? '1d')
  await checkInput(flags, io)
  const scheduled = { ...flags, name: await backupJobName(flags, io), deadline: minutes * 60, quiet: true }
  return jobOf(names, scheduled, options, minutes, 'backup')
}

/** It stays the same when only `keep` or the recipient changes, so that the new schedule replaces the old one. */
export async function backupJobName(flags: DriftFlags, io: UserIO): Promise<string> {
  const prefix = `${BACKUP_PLAYBOOK}-`
  if (flags.name !== undefined) return checkedName(flags.name.startsWith(prefix) ? flags.name : prefix + flags.name)
  const { inventory, limit, extraVars } = (await readSettings(flags, io)).settings
  if (inventory.length === 0) throw noInventory()
  return prefix + sha256(JSON.stringify([inventory, limit, extraVars.backup_dir])).slice(0, 6)
}

/** Refuses the flags that only a check has. */
function optionsOfRun(flags: DriftFlags) {
  const taken = new Set(['--quiet', ...[...hostOptions(), reportOption()].map(({ long }) => long)])
  const unusable = driftOptions().find(
    (option) => !taken.has(option.long) && option.long !== '--name' && option.attributeName() in flags,
  )
  if (!unusable) return driftOptions().filter(({ long }) => taken.has(long))
  const hint = "Leave it out. A check's --metrics-file and `nodemend serve` report the age of the newest backup."
  throw badUsage(`${unusable.long} is for a drift check, and not for a backup.`, hint)
}

/** So that a mistake shows now and not in the night's mail. */
async function checkInput(flags: DriftFlags, io: UserIO): Promise<void> {
  const { settings, config } = await readSettings(flags, io)
  if (settings.inventory.length === 0) throw noInventory()
  const playbook = loadPlaybook(BACKUP_PLAYBOOK, { ...config, extraVars: settings.extraVars })
  validate({ playbook, inventory: loadInventoryFor(playbook, settings.inventory), settings, io })
  const recipients = settings.extraVars.backup_recipient
  if (typeof recipients === 'string' && !recipients.includes('{{'))
    await checkRecipients(recipients.match(/[^\s,]+/g) ?? [])
}
