// Exports, as the server has them.

interface ExportJob {
  id: string;
  versionNumber: number;
  state: string;
  stage: string;
  progress: number;
  quality: string;
  format?: string;
  createdAt: string;
  path?: string;
  bytes?: number;
  downloadUrl?: string | null;
  error?: { message: string };
}
