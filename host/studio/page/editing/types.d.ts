// Versions, as the server has them.

interface HistoryEntry extends Head {
  createdAt: string;
  source: string;
  summary: string;
  restorable: boolean;
  unavailableFiles: string[];
}
