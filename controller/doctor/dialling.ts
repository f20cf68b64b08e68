import { messageOf } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import type { NodeHealth } from '#protocol/health.ts'
import { nodeHealth } from '#protocol/reads.ts'
import type { AgentClient } from '../agents/client.ts'
import type { NodeFacts } from './check.ts'
import { planDials } from './dial-plan.ts'

type Client = Pick<AgentClient, 'read' | 'readAtOnce'>
type Reply = Pick<NodeHealth, 'ports' | 'dials' | 'missing' | 'failed' | 'notLive'>

/**
 * Has the hosts dial each other. Each first tells its ports. Once all have, the dials go on beside the reading of the
 * other facts, so that the wait for a dropped packet does not add to that for a silent API.
 */
export class Dialling {
  readonly #hosts: string[]
  readonly #forks: number
  readonly #visits = new Map<string, { client: Client; survey: NodeHealth; dialled?: Reply }>()
  #unsurveyed: number

  constructor(hosts: string[], forks: number) {
    this.#hosts = hosts
    this.#forks = forks
    this.#unsurveyed = hosts.length
  }

  /** For the last host it ends only after all the dials, which keeps the connections open for them. */
  async around<T>(host: string, client: Client, readOthers: () => Promise<T>): Promise<T> {
    const surveying = client.read(nodeHealth, { facts: ['ports'] }).then((survey) => {
      this.#visits.set(host, { client, survey })
    })
    const dialIfLast = () => (--this.#unsurveyed === 0 ? this.#dial() : undefined)
    const dialling = surveying.then(dialIfLast, dialIfLast)
    return surveying.then(readOthers).finally(() => dialling)
  }

  addTo(node: NodeFacts): NodeFacts {
    const { survey, dialled } = this.#visits.get(node.host)!
    const replies: Reply[] = [node, survey, dialled ?? { missing: {} }]
    return {
      ...node,
      ...(survey.ports && { ports: survey.ports }),
      ...(dialled?.dials && { dials: dialled.dials }),
      missing: Object.assign({}, ...replies.map(({ missing }) => missing)),
      failed: replies.flatMap(({ failed = [] }) => failed),
      notLive: replies.flatMap(({ notLive = [] }) => notLive),
    }
  }

  async #dial(): Promise<void> {
    const visits = this.#hosts.flatMap((host) => this.#visits.get(host) ?? [])
    const plan = planDials(visits.map(({ survey }) => survey))
    await inParallel([...visits.entries()], this.#forks, async ([index, visit]) => {
      visit.dialled = await visit.client
        .readAtOnce(nodeHealth, { facts: ['dials'], targets: plan[index] })
        .catch((error: unknown): Reply => ({ missing: { dials: messageOf(error) }, failed: ['dials'] }))
    })
  }
}
