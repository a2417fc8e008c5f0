/** A single lost request among answered ones does not count as an outage. */
const MIN_OUTAGE_MS = 1000;
/** A server that is merely slow looks like one outage after another, and must not be given more work for each. */
const MIN_INTERVAL_MS = 30_000;

/** Detects the end of an outage from the results of requests. */
export class OutageDetector {
  private lastAnswerAt = -Infinity;
  private lastOutageEndedAt = -Infinity;
  private hasGoneUnanswered = false;

  unanswered(): void {
    this.hasGoneUnanswered = true;
  }

  /** True if this answer ends an outage. */
  answered(now: number): boolean {
    const endsOutage =
      this.hasGoneUnanswered &&
      now - this.lastAnswerAt >= MIN_OUTAGE_MS &&
      now - this.lastOutageEndedAt >= MIN_INTERVAL_MS;
    if (endsOutage) this.lastOutageEndedAt = now;
    this.lastAnswerAt = now;
    this.hasGoneUnanswered = false;
    return endsOutage;
  }
}
