import type { KubeletState, NodeState } from './spec.ts'

/** As long as kubeadm's unit pauses between restarts, and kubelet between heartbeats. */
const STAYS_UP_MS = 10_000
/** A kubelet that is younger than this at the first poll has been started by the change. */
const JUST_STARTED_MS = 30_000

/** Follows a node from poll to poll. Ready alone is not enough: it lasts most of a minute after kubelet has died. */
export class NodeEvidence {
  #pid: number | undefined
  #deaths = 0
  /** By the node's clock: a heartbeat from then on is new. */
  #newFrom = Infinity
  #firstHeartbeat: { value: string | undefined } | undefined

  /** What is still wrong, if anything is. Without a state, the node's host is not known. */
  kubeletFault(state: KubeletState | undefined): string | undefined {
    if (!state) return undefined
    const { process, now, fault } = state
    if (process?.pid !== this.#pid) {
      if (this.#pid !== undefined) this.#deaths++
      this.#pid = process?.pid
      this.#firstHeartbeat = undefined
      this.#newFrom = process && now - process.started < JUST_STARTED_MS ? process.started : now
    }
    if (fault || !process) return fault
    // Each time that kubelet has been seen to die, it must stay up for longer.
    if (now - process.started >= STAYS_UP_MS * (this.#deaths + 1)) return undefined
    return this.#deaths > 0 ? 'kubelet does not stay up' : 'kubelet has only just started'
  }

  nodeFault({ fault, heartbeat }: NodeState): string | undefined {
    this.#firstHeartbeat ??= { value: heartbeat }
    const isNew = heartbeat !== this.#firstHeartbeat.value || Date.parse(heartbeat ?? '') >= this.#newFrom
    return fault ?? (isNew ? undefined : 'kubelet has not reported since the change')
  }
}
