function [best_value, best_position] = shrinking_cloud(population, iterations, lb, ub, dim, fobj)
% Draws a cloud of points around the best one so far. The cloud shrinks over the iterations.
% It has the form in which papers publish their optimisers, and knows nothing of swarmlens:
%
%     swarmlens examine shrinking_cloud.m --set population=20

best_position = lb + rand(1, dim) .* (ub - lb);
best_value = fobj(best_position);

for iteration = 1:iterations
    radius = 0.3 * (ub - lb) * 0.001 ^ (iteration / iterations);
    centre = best_position;
    for member = 1:population
        position = min(max(centre + radius .* randn(1, dim), lb), ub);
        value = fobj(position);
        if value < best_value
            best_value = value;
            best_position = position;
        end
    end
end
end
