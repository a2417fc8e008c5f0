/** A single lost request among answered ones does not count as an outage. */
const MIN_OUTAGE_MS = 1000;
/** A server that is merely slow looks like one outage after another, and must not be given more work for each. */
const MIN_INTERVAL_MS = 30_000;

/** Detects the end of an outage from the results of requests. */
export class OutageDetector {
  private lastAnswerAt = -Infinity;
  private lastReportedAt = -Infinity;
  private isUnreported = false;
  private hasGoneUnanswered = false;

  unanswered(): void {
    this.hasGoneUnanswered = true;
  }

  /** True if this answer ends an outage. One that follows another too closely is reported by a later answer. */
  answered(now: number): boolean {
    this.isUnreported ||= this.hasGoneUnanswered && now - this.lastAnswerAt >= MIN_OUTAGE_MS;
    this.lastAnswerAt = now;
    this.hasGoneUnanswered = false;
    if (!this.isUnreported || now - this.lastReportedAt < MIN_INTERVAL_MS) return false;
    this.lastReportedAt = now;
    this.isUnreported = false;
    return true;
  }
}
