// What `wait_for_node` learns at each look.

/** From the node's own host. Times are by its clock, which also dates its heartbeats. */
export interface KubeletState {
  now: number
  /** Absent while kubelet does not run. */
  process?: { pid: number; started: number }
  fault?: string
  log?: string
}

/** From the API. */
export interface NodeState {
  fault?: string
  /** When kubelet last renewed its Lease. */
  heartbeat?: string
}
