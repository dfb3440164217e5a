# SPDX-License-Identifier: GPL-2.0-or-later
# frozen_string_literal: true

require "uri"
require_relative "resplan/card"
require_relative "resplan/command"

# What an Open OnDemand app's templates call. Every rule is in `resplan form`; see docs/ondemand.md.
module Resplan
  # Raised at Launch. OnDemand shows the form again, with the message.
  class Refusal < StandardError; end

  LIMITS_SECONDS = 10
  # The fields whose values OnDemand may give to sbatch itself, with their options.
  IMPLIED = { "account" => "--account=", "qos" => "--qos=", "hours" => "--time=" }.freeze
  # What the cluster is asked about where an app gives neither.
  DEFAULTS = { "account" => "account", "qos" => "QOS" }.freeze

  UNCHECKED = {
    "title" => "This job was launched without a preview",
    "figures" => [],
    "messages" => [{ "text" => "resplan gave no answer, so the app used its own options. They " \
                               "may leave out some of your choices, such as the node type." }]
  }.freeze

  @limits = {}

  class << self
    # sbatch's arguments for the fields, or nil if resplan cannot answer: the app then uses its own.
    # Leaves the explanation in `staged_root`, unless that is nil, for the session card.
    # The field `resplan`, which is the marker, says what the page has previewed.
    def launch(staged_root, fields)
      fields = fields.to_h.transform_keys(&:to_s)
      shown, implied = read_marker(fields.delete("resplan").to_s, fields.keys)
      answer = Command.form_at_launch(fields.update(implied))
      check(answer, shown, fields.keys) if answer
      Card.write(staged_root, answer ? answer["display"] : UNCHECKED) if staged_root
      answer && without(answer["native"], implied.keys)
    end

    # The widest limits of those clusters, by field: { "cores" => { "min" => 1, "max" => 94 } }.
    # Empty if the site's policy has none of them. The dashboard renders a form several times for
    # one page, so the result is kept for a moment, and a slow resplan is waited for only once.
    def limits(*clusters)
      time, limits = @limits[clusters]
      return limits if time && now - time < LIMITS_SECONDS

      limits = limits_of_each(clusters).reduce({}) { |widest, each| widen(widest, each) }
      @limits[clusters] = [now, limits]
      limits
    end

    private

    # What was previewed, and the values of OnDemand's own fields that the app has not given.
    def read_marker(marker, given)
      shown, _, query = marker.partition(" | ")
      [shown, URI.decode_www_form(query.b.delete("^ -~")).to_h.slice(*IMPLIED.keys - given)]
    end

    # OnDemand has those options already, or the app has replaced them on purpose.
    def without(native, implied)
      native.reject { |word| word.start_with?(*IMPLIED.values_at(*implied)) }
    end

    # The built-in policy is another site's, so it refuses nothing.
    def check(answer, shown, given)
      refused = answer["status"] == "refused" && answer["policy"]
      raise Refusal, refusal(answer, given) if refused || answer["status"] == "invalid"

      asked = "#{answer['cluster']}: #{answer['native'].join(' ')}"
      raise Refusal, mismatch(shown, asked) if shown.include?(": --") && shown != asked
    end

    def mismatch(shown, asked)
      "The job is not the one that was previewed.\nPreviewed: #{shown}\nAt Launch: #{asked}\n" \
        "Check the preview and launch again. If this comes back, tell the app's author that " \
        "form.yml and submit.yml.erb give resplan different fields."
    end

    def refusal(answer, given)
      title, messages = answer["display"].values_at("title", "messages")
      ["#{title}.", *messages.map { |message| message["text"] }, *assumed(answer, given)].join("\n")
    end

    # The page cannot see a fixed attribute, or what submit.yml.erb sets.
    def assumed(answer, given)
      defaults = DEFAULTS.values_at(*DEFAULTS.keys - given).join(" and ")
      return if defaults.empty? || !%w[refused never].include?(answer.dig("live", "verdict"))

      "This was checked for your default #{defaults}. If the app sets another, tell its author " \
        "to give that to resplan."
    end

    def limits_of_each(clusters)
      calls = clusters.map { |cluster| Thread.new { Command.form(cluster: cluster) } }
      calls.filter_map(&:value).filter_map { |answer| answer["limits"] if answer["policy"] }
    end

    def widen(one, other)
      one.merge(other) do |key, first, second|
        next widen(first, second) if first.is_a?(Hash)
        next first | second if key == "options"

        first && second && [first, second].public_send(key == "min" ? :min : :max)
      end
    end

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end
  end
end
