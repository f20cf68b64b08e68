import { previewMemory } from '../preview-memory.ts'

/** For each URL path that an earlier task of this preview would write to, a hash of what that task asked for. */
export const previewedPaths = previewMemory((): Record<string, string> => ({}))
