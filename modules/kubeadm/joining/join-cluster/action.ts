import type { Action } from '#controller/run/executor/action.ts'
import { inSteps } from '../../in-steps.ts'
import { admit, certifyKubelet } from '../../reset/admission.ts'
import { identifyNode } from '../../reset/identify-node/spec.ts'
import { viewCluster } from '../../reset/view-cluster/spec.ts'
import * as specs from './spec.ts'

export const joinCluster: Action<typeof specs.joinCluster> = (args, context) =>
  inSteps(context, async ({ onHost, onCluster }) => {
    const { todo, name, address, control_plane, peer } = args.join
    if (todo === 'join') {
      const { pattern } = control_plane ? await context.readOn(peer.host, specs.readPlanePattern, {}) : {}
      const { view } = await onCluster(viewCluster, { name, addresses: [address], peerUrls: [] })
      const secrets = await admit(onCluster, { name, keys: control_plane })
      const joining = { ...args, view, pattern, ...secrets, preview: context.check }
      await onHost(specs.checkJoin, joining)
      await onHost(specs.runJoin, joining)
    }
    await onHost(specs.recordJoin, {})
    const identity = await onHost(identifyNode, {})
    if (!context.check) await certifyKubelet(onCluster, identity, address)
  })
