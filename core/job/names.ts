/** Where the rows that `--bad-rows skip` left out of an output go. */
export function rejectsName(output: string): string {
  return `${output}.rejects.tsv`;
}

export interface S3Location {
  readonly bucket: string;
  readonly key: string;
}

/** Splits `s3://bucket/key`, or gives undefined for anything else. As in the AWS CLI, the key is not URL-decoded. */
export function parseS3Url(url: string): S3Location | undefined {
  const [, bucket, key = ""] = /^s3:\/\/([^/]+)(?:\/(.*))?$/s.exec(url) ?? [];
  return bucket === undefined ? undefined : { bucket, key };
}

export function s3Url({ bucket, key }: S3Location): string {
  return `s3://${bucket}/${key}`;
}
