import { defaulted, flag, integer, optional } from '#protocol/spec.ts'

export const PACKAGE_OUTPUT = { stdout: 'What the package manager printed, if it ran; also `stderr`.' }

export const validate_certs = defaulted(flag, true, "Verify the server's certificate when downloading.")
export const needsNoPython = optional(flag, 'Has no effect, since nothing is needed of Python.')

export const refreshRetries = {
  update_cache_retries: defaulted(integer, 5, 'How often to try to refresh the package lists.'),
  update_cache_retry_max_delay: defaulted(integer, 12, 'The most seconds between two tries.'),
}

/** A .deb or .rpm file. A preview may know it without its being on the disk. */
export interface PackageFile {
  /** As the task names it. */
  source: string
  path: string
  name: string
  arch: string
  version: string
}

/** What the earlier steps of a task have found. */
export interface Prepared {
  /** A preview left out the refresh that the task asks for, so an unknown package may yet turn up. */
  stale?: boolean
  packageFiles?: PackageFile[]
}
