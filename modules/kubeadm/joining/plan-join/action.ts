import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { refuse } from '#lib/errors.ts'
import { releaseIn } from '#lib/release.ts'
import { listSome } from '#lib/words.ts'
import type { HostTopology } from '#protocol/topology.ts'
import { inSteps } from '../../in-steps.ts'
import { failWithoutPlan } from '../../needs-api.ts'
import { askOtherHosts } from '../../other-hosts.ts'
import type { ClusterView } from '../../reset/model.ts'
import { viewCluster } from '../../reset/view-cluster/spec.ts'
import type { Join } from '../model.ts'
import * as specs from './spec.ts'

export const planJoin: Action<typeof specs.planJoin> = async (args, context) => {
  const controlPlane = args.role === 'control-plane'
  let join: Join | undefined
  const reply = await inSteps(context, async ({ onHost, onCluster }) => {
    const { isUnderWay, ...identity } = await onHost(specs.identifyNewHost, args)
    const { name } = identity
    const { view } = await onCluster(viewCluster, identity)
    const endpoint = chooseEndpoint(view, args.endpoint, controlPlane)
    const others = await findNodes(context)
    const host = choosePeer(others, args.peer, controlPlane)
    const peer = { ...(await context.readOn(host, specs.describePeer, { endpoint })).peer, host }
    const found = await onHost(specs.checkNewHost, { name, address: args.address, controlPlane, endpoint, view, peer })
    if (found.todo === 'join')
      await onCluster(specs.checkClusterForJoin, { controlPlane, view, identity: isUnderWay ? undefined : identity })
    const version = releaseIn(view.kubernetesVersion)!
    join = { ...found, name, control_plane: controlPlane, version, endpoint, peer, ...others }
  })
  if (!join) return reply.error ? failWithoutPlan(reply.error) : reply
  const { todo, name, address, version, peer } = join
  const message =
    todo === 'join'
      ? `${name} is to join as a ${args.role} of ${version} at ${address}, with the runtime's settings of ${peer.host}.`
      : `${name} has joined.`
  return { ...reply, result: { ...join, changed: false }, message }
}

function chooseEndpoint(
  { controlPlaneEndpoint, clusterInfo, peer }: ClusterView,
  given?: string,
  controlPlane = false,
) {
  const withPort = (endpoint: string) => (/:\d+$/.test(endpoint) ? endpoint : `${endpoint}:${peer.split(':').at(-1)}`)
  const present = controlPlaneEndpoint && withPort(controlPlaneEndpoint)
  if (given && present && given !== present.toLowerCase())
    refuse(
      `The cluster's endpoint is ${present} already`,
      'Leave out control_plane_endpoint. change-node-ip moves an endpoint.',
    )
  if (controlPlane && !given && !present)
    refuse(
      'The cluster has no controlPlaneEndpoint, so it can have only one control plane',
      'Make a name or a balancer lead to the API, and add `-e control_plane_endpoint=NAME:6443`.',
    )
  const known = given ?? present ?? clusterInfo?.server?.replace('https://', '')
  return known ?? refuse('kube-public/cluster-info is missing', '`kubeadm init phase bootstrap-token` makes it again.')
}

/** Hosts that join in this same run are no pattern yet. */
async function findNodes(context: ActionContext): Promise<Pick<Join, 'nodes' | 'control_planes'>> {
  const { answers } = await askOtherHosts(context)
  const joining = context.hostTask.block.batch.playHosts.map(({ name }) => name)
  const others = answers.filter(([name]) => !joining.includes(name))
  const [host, { installers: [mark] = [] } = {}] = others.find(([, { installers }]) => installers.length > 0) ?? []
  if (mark)
    refuse(
      `${mark.name} has built this cluster, going by ${mark.mark} on ${host}`,
      `Add the node with ${mark.name}, which sets up more than kubeadm does.`,
    )
  const withRole = (...roles: HostTopology['roles']) =>
    others.flatMap(([name, topology]) => (roles.some((role) => topology.roles.includes(role)) ? name : []))
  return { control_planes: withRole('control-plane'), nodes: withRole('control-plane', 'worker') }
}

function choosePeer(
  { nodes, control_planes }: Pick<Join, 'nodes' | 'control_planes'>,
  given?: string,
  controlPlane = false,
) {
  if (control_planes.length === 0)
    refuse('No control plane outside this run answers', 'Put one into the inventory, and leave it out of --limit.')
  const fit = controlPlane
    ? control_planes
    : [...nodes.filter((name) => !control_planes.includes(name)), ...control_planes]
  if (given && !fit.includes(given)) refuse(`${given} cannot be the peer`, `Name one of these: ${listSome(fit)}.`)
  return given ?? fit[0]!
}
