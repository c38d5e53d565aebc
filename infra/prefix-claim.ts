import { createHash } from "node:crypto";
import { Annotations } from "aws-cdk-lib";
import { StringParameter } from "aws-cdk-lib/aws-ssm";
import { Construct } from "constructs";
import { prefixesOverlap } from "../lambda/deployment/deployment.ts";
import { signpostPath } from "../lambda/deployment/dispatch.ts";
import { type Areas, isSameBucket } from "./buckets.ts";

/**
 * Keeps a second pipeline from converting the same files into the same outputs, where the two would race for each
 * report. One in the same app is refused at synth. One in another app is refused at deploy time if its prefixes are
 * the same, because CloudFormation cannot create this parameter twice.
 */
export class PrefixClaim extends Construct {
  readonly #owner: string;
  readonly #areas: Areas;

  constructor(scope: Construct, id: string, areas: Areas) {
    super(scope, id);
    this.#owner = scope.node.path;
    this.#areas = areas;
    for (const other of this.node.root.node.findAll()) {
      if (other instanceof PrefixClaim && other !== this) this.#checkAgainst(other);
    }

    const { input, output } = areas;
    // A parameter's name allows few of the characters that a prefix does.
    const prefixes = createHash("sha256")
      .update(JSON.stringify([input.prefix, output.prefix]))
      .digest("hex");
    new StringParameter(this, "Parameter", {
      description: "tsv2h5: keeps a second stack from converting the same files into the same outputs",
      // CloudFormation's error quotes this name, and the stack that has it.
      parameterName: [
        signpostPath(input.bucket.bucketName),
        "only-one-stack-may-convert-this-prefix",
        output.bucket.bucketName,
        prefixes.slice(0, 16),
      ].join("/"),
      simpleName: false,
      stringValue: this.#owner,
    });
  }

  #checkAgainst(other: PrefixClaim): void {
    const [ours, theirs] = [this.#areas, other.#areas];
    if (!isSameBucket(ours.input.bucket, theirs.input.bucket)) return;
    if (!prefixesOverlap(ours.input.prefix, theirs.input.prefix)) return;
    const shared = ours.input.prefix.startsWith(theirs.input.prefix) ? ours.input.prefix : theirs.input.prefix;
    const outputPrefixOf = ({ input, output }: Areas) => output.prefix + shared.slice(input.prefix.length);
    const both = `${other.#owner} and ${this.#owner} both convert the files under "${shared}" in one bucket`;
    if (isSameBucket(ours.output.bucket, theirs.output.bucket) && outputPrefixOf(ours) === outputPrefixOf(theirs)) {
      throw new Error(`${both}, into the same outputs: give one of them another inputPrefix, or remove it`);
    }
    Annotations.of(this).addWarningV2(
      "tsv2h5:sharedInputs",
      `${both}, so \`tsv2h5 status\` and \`tsv2h5 submit\` cannot tell which is meant`,
    );
  }
}
