export type DryRunWrite = 'create' | 'replace' | 'merge' | 'strategic-merge'

/** Paths are URL paths, such as /api/v1/nodes/cp1. */
export interface KubeReader {
  /** Undefined if there is no such object. */
  get: <T>(path: string) => Promise<T | undefined>
  /** Every page of a collection; nothing if the cluster does not know the resource. */
  list: <T>(path: string, query?: Record<string, string>) => Promise<T[]>
  /** For logs and health. */
  text: (path: string) => Promise<string>
  /** What the server would store, with its defaults and after its admission checks. Nothing is written. */
  dryRun: <T>(write: DryRunWrite, path: string, object: object) => Promise<T>
}

export interface KubeApi extends KubeReader {
  /** `path` is where the object will be. */
  create: <T>(path: string, object: object) => Promise<T>
  replace: <T>(path: string, object: object) => Promise<T>
  /** What is already gone, or has another `uid` by now, counts as deleted. */
  delete: (path: string, uid?: string, options?: object) => Promise<void>
  post: <T>(path: string, object: object) => Promise<T>
}
