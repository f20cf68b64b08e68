import { resolve } from 'node:path'
import type { Download } from '#controller/agents/transfers.ts'
import { Draft } from '#controller/backups/draft.ts'
import { checkRecipients } from '#controller/backups/recipients.ts'
import { defaultBackupFolder, type ListedBackup } from '#controller/backups/list.ts'
import { removeOldBackups } from '#controller/backups/retention.ts'
import { expandHome } from '#controller/files/disk.ts'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { NodemendError } from '#lib/errors.ts'
import { unlessAborted } from '#lib/stopping.ts'
import { byteSize, count } from '#lib/words.ts'
import { findSources, type Source } from './sources.ts'
import * as specs from './spec.ts'

export const clusterBackup: Action<typeof specs.clusterBackup> = async ({ dest, keep, recipients }, context) => {
  if (recipients) await checkRecipients(recipients)
  const folder = dest ? resolve(expandHome(dest)) : defaultBackupFolder()
  const { sources, warnings } = await findSources(context)
  const { host, cluster, revision, size, etcdCluster } = sources[0]!
  if (context.check) {
    const message = `would save revision ${revision} of cluster ${cluster} (${byteSize(size)}) from ${host} in ${folder}`
    return { result: { changed: true, cluster, revision, source: host }, message, warnings }
  }
  const draft = new Draft(folder, cluster)
  try {
    draft.requireRoom(size)
    const same = sources.filter((source) => source.etcdCluster === etcdCluster)
    const { backup, source } = await saveFromFirst(same, { draft, recipients, warnings, context })
    const { removed, damaged } = await removeOldBackups(backup, keep)
    warnings.push(...damaged.map((path) => `${path} is cut off or altered, so it does not count towards \`keep\``))
    const saved = `saved ${backup.path} (${byteSize(backup.size)}) from ${source}`
    return {
      result: { changed: true, path: backup.path, cluster, revision: backup.revision, source, removed },
      message: removed.length > 0 ? `${saved}, and removed ${count(removed.length, 'older backup')}` : saved,
      warnings,
    }
  } finally {
    draft.close()
  }
}

interface Work {
  draft: Draft
  recipients: string[] | undefined
  /** Added to. */
  warnings: string[]
  context: ActionContext
}

/** If a host fails midway, the next one is tried. */
async function saveFromFirst(sources: Source[], work: Work): Promise<{ backup: ListedBackup; source: string }> {
  const { draft, recipients, warnings, context } = work
  const { host, url } = sources[0]!
  const created = new Date()
  context.progress(`taking the backup from ${host}`)
  try {
    const reply = await receive(context, { url, host, recipients, created: created.toISOString() }, draft.download)
    const { revision, sha256 } = reply.result
    const backup = await draft.keep({
      created: created.getTime(),
      encrypted: recipients !== undefined,
      revision,
      sha256,
    })
    warnings.push(...reply.warnings.map((warning) => `${host}: ${warning}`))
    return { backup, source: host }
  } catch (error) {
    // The host only hears that its piece was not taken.
    draft.throwIfNotStored()
    if (!(error instanceof NodemendError) || context.signal.aborted) throw error
    const message = `the backup from ${host} failed: ${error.message}`
    if (sources.length === 1) throw new NodemendError(error.code, message, { hint: error.hint })
    warnings.push(message)
    return saveFromFirst(sources.slice(1), work)
  }
}

/** Outside the journal, so that it neither waits for the host's lock nor keeps a repair waiting. */
function receive(context: ActionContext, order: specs.Order, download: Download) {
  return unlessAborted(context.signal, () => context.clientFor(order.host).look(specs.sendBackup, order, download))
}
