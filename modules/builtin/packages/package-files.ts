// The controller's part in installing from a file or a URL.
import type { ActionReply } from '#controller/model/action-reply.ts'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../files/credentials.ts'
import type { PackageFile } from './arguments.ts'
import { discardPackageFiles, openPackageFiles } from './package/spec.ts'

/** Downloads stay on the host only while `work` lasts. */
export async function withPackageFiles(
  context: ActionContext,
  wanted: { sources: string[]; format: 'deb' | 'rpm'; validate_certs: boolean },
  work: (packageFiles: PackageFile[]) => Promise<ActionReply>,
): Promise<ActionReply> {
  if (wanted.sources.length === 0) return work([])
  for (const url of wanted.sources) rememberCredentials({ url })
  const opened = await context.call(openPackageFiles, { ...wanted, forHost: context.host })
  const { packageFiles, downloads = [] } = opened.result
  if (!packageFiles) return opened
  const reply = await work(packageFiles)
  if (downloads.length > 0) await context.call(discardPackageFiles, { downloads }, { despiteStop: true })
  return reply
}
