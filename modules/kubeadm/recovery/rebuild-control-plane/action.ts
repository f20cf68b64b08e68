import type { Action } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import { inSteps } from '../../in-steps.ts'
import { reopenSource } from '../backup-source.ts'
import * as specs from './spec.ts'

export const rebuildControlPlane: Action<typeof specs.rebuildControlPlane> = async (args, context) => {
  const { index, files, snapshot } = await reopenSource(args.plan, args.identity, context)
  if (!index || !files) refuse('A snapshot alone cannot rebuild a control plane', 'Name an archive of backup-etcd.')
  const sent = files.map(({ content, ...file }) => ({ ...file, body: content && context.offer(content) }))
  return inSteps(context, async ({ onHost }) => {
    const { kubernetesVersion, node } = index
    await onHost(specs.rebuildControlPlane, { ...args, files: sent, size: snapshot.size, kubernetesVersion })
    await onHost(specs.adoptRebuiltHost, { node, moved: args.plan.moved })
    // The run has already asked each host what it is, and this one was nothing then.
    if (!context.check) context.run.controlPlanes.failureCount.set(context.host, 0)
  })
}
